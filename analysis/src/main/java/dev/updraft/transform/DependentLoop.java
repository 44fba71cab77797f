package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Promises;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * A loop that is to be transformed, with all that a transformation may ask about it.
 *
 * @param around the loops that the host repeats around it, the outermost first
 * @param loop it is counted, its guard is true, and the host can compute its trips
 * @param sample the values at one entry
 */
record DependentLoop(
    List<Loop> around,
    Loop loop,
    LoopDependences dependences,
    Promises promises,
    ToLongFunction<Expr> sample) {

  Exprs pool() {
    return loop.counter().pool();
  }

  /** Whether a value is the same throughout one execution of the loop, and known to the host. */
  boolean isKnown(Expr value) {
    return LoopCode.isKnown(value, around);
  }

  /** Whether the iterations of an inner loop could go to different threads, dependences aside. */
  boolean maySpread(Loop inner) {
    return inner.isCounted()
        && inner.carried().isEmpty()
        && !promises.inOrder().contains(inner.origin().text());
  }

  /** The memories that it changes and that outlive an iteration. */
  Set<Memory> written() {
    Set<Memory> written = Statements.written(loop.body());
    written.removeIf(memory -> memory.storage() == Memory.Storage.PRIVATE);
    return written;
  }

  /** Whether it is a check or a load that no store of the loop affects, given its inputs. */
  boolean isRepeatable(Statement statement) {
    return statement instanceof Fault
        || (statement instanceof Access access && !written().contains(access.memory()));
  }

  List<Access> accesses() {
    return Statements.all(loop.body(), Access.class);
  }

  /** The stores to the memories that outlive an iteration. */
  List<Access> stores() {
    Set<Memory> written = written();
    return accesses().stream()
        .filter(access -> !access.isLoad() && written.contains(access.memory()))
        .toList();
  }

  /** Whether a part of the loop loads from a memory that the loop changes. */
  boolean readsWritten(Loop part) {
    Set<Memory> written = written();
    return Statements.all(part.body(), Access.class).stream()
        .anyMatch(access -> access.isLoad() && written.contains(access.memory()));
  }

  /** A claim about the loop, if it holds for the sample. */
  Optional<Legality> prove(Legality.Claim claim) {
    return dependences.holds(claim)
        ? Optional.of(new Legality(around, loop, claim))
        : Optional.empty();
  }
}
