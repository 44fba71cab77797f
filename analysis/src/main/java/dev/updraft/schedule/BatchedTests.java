package dev.updraft.schedule;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Speeds up a long loop that picks out some elements by a test, where a GPU has too few threads to
 * hide its waits for memory. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) if (label[i] == group) total[group][j] += data[i][j];
 * }</pre>
 *
 * a thread loads the labels of several iterations at once, and so waits once for all their tests.
 */
final class BatchedTests {
  private static final int BATCH = 16;

  /** The code of a longer body would take the device's compiler too long. */
  private static final int LONGEST_BODY = 12;

  private BatchedTests() {}

  static Optional<Schedule.TestsInBatches> find(Kernel kernel, Set<Expr> longLoops) {
    return kernel.body().stream()
        .filter(one -> one instanceof Loop loop && longLoops.contains(loop.counter()))
        .map(Loop.class::cast)
        .filter(BatchedTests::picksElements)
        .findFirst()
        .map(loop -> new Schedule.TestsInBatches(loop.counter()));
  }

  static Kernel apply(Kernel kernel, Schedule.TestsInBatches schedule) {
    List<Statement> body = new ArrayList<>();
    for (Statement statement : kernel.body()) {
      if (statement instanceof Loop loop && loop.counter().equals(schedule.loop())) {
        List<Statement> loops = LoadBatching.apply(loop, BATCH);
        body.add(withTestsFirst((Loop) loops.get(0)));
        body.add(loops.get(1));
      } else {
        body.add(statement);
      }
    }
    return kernel.withBody(body);
  }

  private static boolean picksElements(Loop loop) {
    List<Statement> tests = loadsOfTests(loop);
    BitSet tested = new BitSet();
    tests.forEach(load -> ((Access) load).value().addVariablesTo(tested));
    return loop.isCounted()
        && loop.body().size() <= LONGEST_BODY
        && tests.size() < loop.body().size()
        && loop.body().stream()
            .allMatch(
                one ->
                    one instanceof Access && (tests.contains(one) || one.guard().usesAny(tested)));
  }

  /** The loads that need nothing of the body, and whose elements the loop does not change. */
  private static List<Statement> loadsOfTests(Loop loop) {
    BitSet ofBody = loop.carriedVariables();
    Statements.definedVariables(loop.body()).forEach(variable -> variable.addVariablesTo(ofBody));
    return loop.body().stream()
        .filter(
            one ->
                one instanceof Access load
                    && !Statements.written(loop.body()).contains(load.memory())
                    && load.inputs().stream().noneMatch(input -> input.usesAny(ofBody)))
        .toList();
  }

  private static Loop withTestsFirst(Loop batches) {
    List<Statement> body = new ArrayList<>(loadsOfTests(batches));
    List<Statement> rest = new ArrayList<>(batches.body());
    rest.removeAll(body);
    body.addAll(rest);
    return batches.withBody(body);
  }
}
