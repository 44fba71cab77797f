package dev.updraft.weaving.hooks;

import dev.updraft.config.ArrayName;
import dev.updraft.config.DeclaredSection;
import dev.updraft.config.DeclaredSection.Range;
import dev.updraft.config.Rule;
import dev.updraft.residency.Promise;
import dev.updraft.residency.scope.Scope;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * Passes to a scope, before a launch, the data clauses ({@code resident}, {@code create} and the
 * copy clauses) of the marked methods on the stack.
 */
final class ActivePromises {
  static final int NO_MARK = -1;

  private final Scope scope;
  private int mark = NO_MARK;

  /** Whether the frames so far guard the arrays that promises have left on the device. */
  private boolean isGuarded = true;

  private ActivePromises(Scope scope) {
    this.scope = scope;
  }

  /**
   * Applies the clauses, and returns the mark with which the declared sections are withdrawn, or
   * {@link #NO_MARK}.
   */
  static int apply(RegionFrame innermost, Scope scope) {
    ActivePromises declarations = new ActivePromises(scope);
    for (RegionFrame frame = innermost; frame != null; frame = frame.caller) {
      declarations.isGuarded &= frame.seesPromisedData || frame.rule == null;
      Rule rule = frame.method.role().rule();
      if (rule != null && frame.method.role().declares()) {
        declarations.keep(frame, rule.resident(), Promise.RESIDENT);
        declarations.keep(frame, rule.create(), Promise.CREATE);
        declarations.declare(frame, rule.copyin(), true, false);
        declarations.declare(frame, rule.copyout(), false, true);
        declarations.declare(frame, rule.copy(), true, true);
      }
    }
    return declarations.mark;
  }

  /**
   * Returns the array that a name stands for. Warns and returns null if it is not an array of
   * numbers.
   */
  static @Nullable Object find(RegionFrame frame, ArrayName name) {
    try {
      Object value = new FrameVariables(frame).array(name);
      if (value == null || ArrayShapes.canReside(value)) {
        return value;
      }
      ignore(frame, name, "it is not an array of numbers");
    } catch (NoSuchElementException e) {
      ignoreUnknown(frame, name, e);
    }
    return null;
  }

  private void keep(RegionFrame frame, List<ArrayName> names, Promise promise) {
    for (ArrayName name : names) {
      try {
        Object value = new FrameVariables(frame).object(name);
        if (value != null && promise == Promise.CREATE) {
          keepCreated(frame, name, value);
        } else if (value != null) {
          keepResident(frame, name, value);
        }
      } catch (NoSuchElementException e) {
        ignoreUnknown(frame, name, e);
      }
    }
  }

  private void keepCreated(RegionFrame frame, ArrayName name, Object value) {
    WeavingEnvironment environment = frame.method.environment;
    if (value.getClass().isArray() && !(value instanceof Object[])) {
      scope.promises().keep(value, Promise.CREATE);
      return;
    }
    environment.createdData.noteUse();
    if (!environment.reachedData().keep(value, Promise.CREATE, scope)) {
      ignore(frame, name, "it reaches no array of numbers");
    }
  }

  private void keepResident(RegionFrame frame, ArrayName name, Object value) {
    WeavingEnvironment environment = frame.method.environment;
    boolean isArray = ArrayShapes.canReside(value);
    environment.promiseGuards.resolved(name, isArray);
    if (isArray && isGuarded) {
      scope.promises().keep(value, Promise.RESIDENT);
    } else if (!isArray && !environment.reachedData().keep(value, Promise.CONSTANT, scope)) {
      ignore(frame, name, "it reaches no array of numbers, buffer or segment");
    }
  }

  private void declare(RegionFrame frame, List<DeclaredSection> sections, boolean in, boolean out) {
    for (DeclaredSection section : sections) {
      Object array = find(frame, section.array());
      try {
        if (array != null) {
          declare(new FrameVariables(frame), array, section.ranges(), in, out);
        }
      } catch (NoSuchElementException e) {
        ignoreUnknown(frame, section, e);
      } catch (ArithmeticException | IllegalArgumentException e) {
        ignore(frame, section, "its bounds cannot be computed: " + e.getMessage());
      }
    }
  }

  private void declare(
      FrameVariables variables, Object array, List<Range> ranges, boolean in, boolean out) {
    List<IndexSet> dimensions = new ArrayList<>();
    if (array instanceof Object[]) {
      ranges.forEach(range -> dimensions.add(indices(variables, List.of(range))));
    } else if (!ranges.isEmpty()) {
      dimensions.add(indices(variables, ranges));
    }
    int before = scope.promises().declare(array, dimensions, in, out);
    mark = mark == NO_MARK ? before : mark;
  }

  /**
   * The set of all sums that take one index from each range, which is how a flat array's section is
   * declared.
   */
  private static IndexSet indices(FrameVariables variables, List<Range> ranges) {
    IndexSet indices = IndexSet.range(0, 1);
    for (int i = ranges.size() - 1; i >= 0; i--) {
      Range range = ranges.get(i);
      indices =
          indices
              .repeat(
                  range.length().evaluate(variables::number),
                  range.stride().evaluate(variables::number))
              .shift(range.start().evaluate(variables::number));
    }
    return indices;
  }

  private static void ignoreUnknown(RegionFrame frame, Object what, NoSuchElementException name) {
    ignore(
        frame,
        what,
        "'"
            + name.getMessage()
            + "' is not a variable or a field there; in a class without debug information, name"
            + " parameters as arg0, arg1");
  }

  private static void ignore(RegionFrame frame, Object what, String why) {
    frame.method.environment.log.warn(
        "the declaration of " + what + " in " + frame.method.site + " is ignored: " + why);
  }
}
