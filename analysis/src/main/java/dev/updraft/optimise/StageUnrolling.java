package dev.updraft.optimise;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Unrolls an inner loop whose strides or bounds double or halve, for the number of stages that it
 * has at this entry. In
 *
 * <pre>{@code
 * for (int half = n >> 1; half > 0; half >>= 1)
 *   for (int i = 0; i < half; i++) a[row + i] += a[row + i + half];
 * }</pre>
 *
 * each stage then has a {@code half} that is known at entry, so its subscripts are affine and it
 * can be a phase of its own.
 */
public final class StageUnrolling {
  /** An int doubles at most 31 times, and a last iteration may only test. */
  private static final int MOST_STAGES = 32;

  /** The statements that unrolling may make in one nest. */
  private static final int MOST_STATEMENTS = 3_000;

  private static final Set<Op> POWERS = Set.of(Op.SHL, Op.SHR, Op.USHR, Op.POW, Op.STRICT_POW);

  private final Function<Expr, OptionalLong> entry;
  private final Substitution results = new Substitution();
  private int budget = MOST_STATEMENTS;

  private StageUnrolling(Function<Expr, OptionalLong> entry) {
    this.entry = entry;
  }

  /** {@code entry} gives a value that is known at entry, which the plan then assumes. */
  public static Nest apply(Nest nest, Function<Expr, OptionalLong> entry) {
    Loop root = nest.root();
    if (Statements.all(root.body(), Loop.class).stream().noneMatch(StageUnrolling::hasStages)) {
      return nest;
    }
    try {
      return nest.withRoot(new StageUnrolling(entry).within(root));
    } catch (Refused tooDeep) {
      // The root may be independent even with its stages left as a loop.
      return nest;
    }
  }

  /** The variables of a loop whose values in each iteration follow from the values at entry. */
  private static BitSet stageVariables(Loop loop) {
    BitSet known = new BitSet();
    loop.counter().addVariablesTo(known);
    List<Loop.Carried> values = new ArrayList<>(loop.carried());
    values.removeIf(value -> !value.first().isKnownAtEntry());
    BitSet candidates;
    do {
      candidates = (BitSet) known.clone();
      for (Loop.Carried value : values) {
        value.current().addVariablesTo(candidates);
      }
    } while (dropUnknown(values, candidates));
    return candidates;
  }

  private static boolean dropUnknown(List<Loop.Carried> values, BitSet known) {
    return values.removeIf(value -> !usesOnly(value.next(), known));
  }

  private static boolean usesOnly(Expr expr, BitSet variables) {
    BitSet others = new BitSet();
    expr.addVariablesTo(others);
    others.andNot(variables);
    return others.isEmpty();
  }

  private static boolean hasStages(Loop loop) {
    BitSet stage = stageVariables(loop);
    if (!usesOnly(loop.again(), stage)
        || (loop.trips() != null && !loop.count().isKnownAtEntry())) {
      return false;
    }
    if (loop.trips() == null && loop.body().isEmpty()) {
      // A loop that only computes from values at entry, such as a logarithm, may bound the stages.
      return loop.carried().stream().allMatch(value -> value.current().usesAny(stage));
    }
    List<Expr> shape = new ArrayList<>();
    for (Loop sweep : Statements.all(loop.body(), Loop.class)) {
      for (Access store : Statements.all(sweep.body(), Access.class)) {
        if (!store.isLoad() && store.memory().storage() == Memory.Storage.HOST) {
          shape.addAll(store.subscripts());
          shape.add(sweep.trips() == null ? sweep.again() : sweep.count());
        }
      }
    }
    return Statements.parts(shape).stream().anyMatch(part -> isGeometric(part, loop, stage));
  }

  private static boolean isGeometric(Expr part, Loop loop, BitSet stage) {
    Op op = part.op();
    return op == null
        ? part.isVariable() && part.usesAny(stage) && !part.equals(loop.counter())
        : POWERS.contains(op) && part.operand(1).uses(loop.counter());
  }

  private Loop within(Loop loop) {
    List<Statement> body = block(loop.body());
    return loop.withBody(List.of()).map(results).withBody(body);
  }

  private List<Statement> block(List<Statement> body) {
    List<Statement> result = new ArrayList<>();
    for (Statement original : body) {
      Statement statement = original.map(results);
      if (statement instanceof Loop loop) {
        List<Map<Expr, Boolean>> stages = hasStages(loop) ? stages(loop) : null;
        result.addAll(stages == null ? List.of(within(loop)) : unroll(loop, stages));
      } else {
        result.add(statement);
      }
    }
    return result;
  }

  /**
   * For each iteration, the outcomes of the tests that decide which of its loops run and whether
   * another follows. Null if there are too many iterations, or if no program is running.
   */
  private @Nullable List<Map<Expr, Boolean>> stages(Loop loop) {
    BitSet stage = stageVariables(loop);
    Set<Expr> tests = new LinkedHashSet<>();
    collectTests(loop.again(), stage, tests);
    loop.body().stream()
        .filter(Loop.class::isInstance)
        .forEach(sweep -> collectTests(sweep.guard(), stage, tests));
    List<Loop.Carried> steering =
        loop.carried().stream().filter(value -> value.current().usesAny(stage)).toList();
    int size = Statements.all(loop.body()).size();
    List<Map<Expr, Boolean>> stages = new ArrayList<>();
    List<Expr> values = steering.stream().map(Loop.Carried::first).toList();
    Expr goesOn = loop.guard().like(1);
    while (true) {
      Expr iteration = loop.counter().like(stages.size());
      Expr runs = loop.trips() == null ? goesOn : goesOn.and(iteration.below(loop.count()));
      OptionalLong answer = entry.apply(runs);
      if (answer.isPresent() && answer.getAsLong() == 0) {
        budget -= size * stages.size();
        return stages;
      }
      if (answer.isEmpty() || stages.size() == MOST_STAGES || size * (stages.size() + 1) > budget) {
        return null;
      }
      Substitution own = start(loop.counter(), stages.size(), steering, values);
      Map<Expr, Boolean> outcomes = new HashMap<>();
      tests.forEach(test -> outcomes.put(test, entry.apply(own.apply(test)).orElseThrow() != 0));
      stages.add(outcomes);
      goesOn = own.apply(loop.again());
      values = steering.stream().map(value -> own.apply(value.next())).toList();
    }
  }

  private static void collectTests(Expr condition, BitSet stage, Set<Expr> tests) {
    for (Expr part : Statements.parts(List.of(condition))) {
      if (part.kind() == Kind.BOOL
          && part.op() != null
          && !part.isKnownAtEntry()
          && usesOnly(part, stage)) {
        tests.add(part);
      }
    }
  }

  private static Substitution start(
      Expr counter, int iteration, List<Loop.Carried> carried, List<Expr> values) {
    Substitution own = new Substitution().put(counter, counter.like(iteration));
    for (int i = 0; i < carried.size(); i++) {
      own.put(carried.get(i).current(), values.get(i));
    }
    return own;
  }

  private List<Statement> unroll(Loop loop, List<Map<Expr, Boolean>> stages) {
    Exprs pool = loop.counter().pool();
    List<Statement> unrolled = new ArrayList<>();
    List<Expr> values = loop.carried().stream().map(Loop.Carried::first).toList();
    for (int iteration = 0; iteration < stages.size(); iteration++) {
      Substitution own = start(loop.counter(), iteration, loop.carried(), values);
      stages.get(iteration).forEach((test, holds) -> own.put(test, pool.truth(holds)));
      own.rename(loop.body());
      for (Statement statement : block(Statements.map(loop.body(), own))) {
        unrolled.add(statement.guardedBy(loop.guard().and(statement.guard())));
      }
      values =
          loop.carried().stream().map(value -> results.apply(own.apply(value.next()))).toList();
    }
    for (int i = 0; i < values.size(); i++) {
      results.put(loop.carried().get(i).result(), values.get(i));
    }
    return unrolled;
  }
}
