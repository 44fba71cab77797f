package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.FieldReader;
import dev.updraft.weaving.classes.Lambda;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the lambdas that marked regions have created. A library's parallel-for may wrap one and
 * run it on another thread, and the loop that calls it there still falls under the region's rule.
 */
final class RegionLambdas {
  private static final int DEEPEST_WRAPPING = 3;

  private final Classes classes;
  private final ClassValue<Facts> facts =
      new ClassValue<>() {
        @Override
        protected Facts computeValue(Class<?> type) {
          return new Facts();
        }
      };

  /** Where a lambda was made, and whether that is in a marked method itself. */
  record Origin(Rule rule, StreamGates gates, boolean marked) {}

  private static final class Facts {
    volatile @Nullable Origin origin;
    volatile @Nullable List<FieldReader> functions;
  }

  RegionLambdas(Classes classes) {
    this.classes = classes;
  }

  void made(Object lambda, RegionFrame frame, LambdaPoint point) {
    Facts known = facts.get(lambda.getClass());
    Origin origin = known.origin;
    Rule rule = frame.rule;
    if (rule != null && origin == null) {
      known.origin = new Origin(rule, point.gates, frame.method.role().rule() != null);
    } else if (origin != null && origin.rule != rule && origin.rule != Rule.STRICT) {
      // The lambda is created under several rules, so it gets the promises of none of them.
      known.origin = new Origin(Rule.STRICT, origin.gates, origin.marked);
    }
  }

  @Nullable Origin originOf(Object function) {
    return originOf(function, DEEPEST_WRAPPING);
  }

  private @Nullable Origin originOf(Object function, int depth) {
    Facts known = facts.get(function.getClass());
    Origin own = known.origin;
    if ((own != null && own.marked) || depth == 0) {
      return own;
    }
    for (FieldReader capture : functions(function.getClass(), known)) {
      Object wrapped = capture.reference(function);
      Origin inner = wrapped == null ? null : originOf(wrapped, depth - 1);
      if (inner != null) {
        return inner;
      }
    }
    return own;
  }

  private List<FieldReader> functions(Class<?> type, Facts known) {
    List<FieldReader> functions = known.functions;
    if (functions == null) {
      functions =
          classes.lambda(type).map(Lambda::captures).orElse(List.of()).stream()
              .filter(capture -> capture.type().isInterface())
              .toList();
      known.functions = functions;
    }
    return functions;
  }
}
