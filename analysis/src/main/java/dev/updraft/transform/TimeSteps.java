package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statements;
import java.util.Set;

/** Recognises a loop that only repeats the same sweeps, and what decides how those are best run. */
final class TimeSteps {
  private TimeSteps() {}

  /** Whether each iteration updates the same elements, as the steps of a simulation do. */
  static boolean repeats(Loop loop) {
    Set<Memory> written = Statements.written(loop.body());
    return Statements.all(loop.body()).stream()
        .noneMatch(
            one ->
                one instanceof Loop inner
                    ? inner.trips() != null && inner.count().uses(loop.counter())
                    : one instanceof Access access
                        && written.contains(access.memory())
                        && access.subscripts().stream().anyMatch(loop.counter()::uses));
  }

  /** Fields are gathered and scattered for each launch, so they are best served by a single one. */
  static boolean usesFields(Loop loop) {
    return Statements.all(loop.body(), Access.class).stream()
        .anyMatch(access -> access.memory().layout() instanceof Layout.ObjectFields);
  }

  /** A loop that runs until it converges would always be undone. */
  static boolean endsEarly(Loop loop) {
    return Statements.all(loop.body(), Fault.class).stream()
        .anyMatch(fault -> fault.why().reason().equals(Refusal.EARLY_EXIT));
  }
}
