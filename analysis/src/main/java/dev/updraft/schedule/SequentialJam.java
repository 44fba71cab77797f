package dev.updraft.schedule;

import dev.updraft.bind.OperationCount;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Unroll-and-jam for a loop that runs in order within a thread. In
 *
 * <pre>{@code
 * for (int c = 0; c < centres; c++) {
 *   double sum = 0;
 *   for (int j = 0; j < d; j++) sum += square(point[i][j] - centre[c][j]);
 *   if (sum < least) { least = sum; label[i] = c; }
 * }
 * }</pre>
 *
 * the sums of several centres become one loop, which reads the thread's own row once for all of
 * them. What follows the sums then runs for each centre in turn.
 */
final class SequentialJam {
  /** The iterations of a batch if the loop's trips are not a constant. */
  private static final int USUAL_FACTOR = 8;

  /** The most iterations of a batch if they are. */
  private static final int LARGEST_FACTOR = 16;

  private static final int MOST_CARRIED_SLOTS = 48;

  /** Longer code would take the device's compiler too long. */
  private static final int MOST_STATEMENTS = 200;

  private static final int MOST_OPERATIONS = 40;

  private SequentialJam() {}

  /** The kernel must not fault. */
  static Optional<Schedule.JammedIterations> find(Kernel kernel) {
    for (Statement statement : kernel.body()) {
      if (statement instanceof Loop loop && loop.isCounted() && hasIndependentSums(loop)) {
        int factor = factor(loop);
        if (factor > 1) {
          return Optional.of(new Schedule.JammedIterations(loop.counter(), factor));
        }
      }
    }
    return Optional.empty();
  }

  static Kernel apply(Kernel kernel, Schedule.JammedIterations schedule) {
    List<Statement> body = new ArrayList<>(kernel.body());
    body.replaceAll(
        one ->
            one instanceof Loop loop && loop.counter().equals(schedule.loop())
                ? jam(loop, schedule.factor())
                : one);
    return kernel.withBody(body);
  }

  /** The statements up to and including the first inner loop, or none if there is no such loop. */
  private static List<Statement> head(Loop loop) {
    List<Statement> body = loop.body();
    for (int i = 0; i < body.size(); i++) {
      if (body.get(i) instanceof Loop) {
        return body.subList(0, i + 1);
      }
    }
    return List.of();
  }

  /**
   * Whether the heads of all iterations can run first, and would then share some of their loads.
   */
  private static boolean hasIndependentSums(Loop loop) {
    List<Statement> head = head(loop);
    if (head.isEmpty() || Statements.used(head).intersects(loop.carriedVariables())) {
      return false;
    }
    Loop sums = (Loop) head.get(head.size() - 1);
    List<Statement> loads = new ArrayList<>(head.subList(0, head.size() - 1));
    loads.addAll(sums.body());
    Set<Memory> written = Statements.written(loop.body());
    BitSet ofIteration = loop.varying();
    BitSet ofLoads = (BitSet) ofIteration.clone();
    BitSet inner = new BitSet();
    sums.counter().addVariablesTo(inner);
    ofLoads.andNot(inner);
    return sums.isCounted()
        && !sums.guard().usesAny(ofIteration)
        && !sums.count().usesAny(ofIteration)
        && OperationCount.ofIteration(sums) <= MOST_OPERATIONS
        && loads.stream()
            .allMatch(one -> one instanceof Access load && !written.contains(load.memory()))
        && sums.body().stream()
            .anyMatch(load -> !Statements.used(List.of(load)).intersects(ofLoads));
  }

  private static int factor(Loop loop) {
    int most =
        Math.min(
            MOST_CARRIED_SLOTS / Math.max(1, UnrollAndJam.carriedSlots(head(loop))),
            MOST_STATEMENTS / Statements.all(loop.body()).size());
    if (!loop.count().isConstant()) {
      return Math.min(most, USUAL_FACTOR);
    }
    // The batches are made about equal, since the last costs as much as a full one.
    int trips = (int) loop.count().bits();
    int batches = 1 + (trips - 1) / Math.max(1, Math.min(most, LARGEST_FACTOR));
    return trips < 1 ? 1 : 1 + (trips - 1) / batches;
  }

  private static Loop jam(Loop loop, int factor) {
    Exprs pool = loop.counter().pool();
    Expr batch = pool.variable(Kind.INT);
    List<UnrollAndJam.Point> iterations = iterations(loop, batch.times(batch.like(factor)), factor);
    List<Statement> head = head(loop);
    List<Statement> tail = loop.body().subList(head.size(), loop.body().size());
    List<Statement> body = new ArrayList<>(UnrollAndJam.jam(head, iterations).orElseThrow());
    List<Loop.Carried> carried = new ArrayList<>();
    loop.carried()
        .forEach(
            one ->
                carried.add(
                    new Loop.Carried(one.current(), one.first(), one.current(), one.result())));
    for (UnrollAndJam.Point iteration : iterations) {
      Substitution own = iteration.names().rename(tail);
      carried.forEach(one -> own.put(one.current(), one.next()));
      for (Statement statement : Statements.map(tail, own)) {
        body.add(statement.guardedBy(iteration.exists().and(statement.guard())));
      }
      for (int i = 0; i < carried.size(); i++) {
        Loop.Carried one = carried.get(i);
        Expr next = iteration.exists().choose(own.apply(loop.carried().get(i).next()), one.next());
        carried.set(i, new Loop.Carried(one.current(), one.first(), next, one.result()));
      }
    }
    Expr length = batch.like(factor);
    Expr isRagged = batch.like(0).below(pool.apply(Op.REM, loop.count(), length));
    Expr batches =
        pool.apply(Op.DIV, loop.count(), length)
            .plus(isRagged.choose(batch.like(1), batch.like(0)));
    return new Loop(loop.guard(), batch, batches, loop.again(), carried, body, loop.origin());
  }

  /** An iteration past the end repeats the sums of the batch's first, and does nothing else. */
  private static List<UnrollAndJam.Point> iterations(Loop loop, Expr first, int factor) {
    boolean areFull = loop.count().isConstant() && loop.count().bits() % factor == 0;
    List<UnrollAndJam.Point> iterations = new ArrayList<>();
    for (int i = 0; i < factor; i++) {
      Expr exists =
          i == 0 || areFull ? first.pool().truth(true) : first.below(loop.count().plus(-i));
      Substitution names =
          new Substitution().put(loop.counter(), exists.choose(first.plus(i), first));
      iterations.add(new UnrollAndJam.Point(names, exists));
    }
    return iterations;
  }
}
