package dev.updraft.dispatch;

import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.MathMode;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A launch that went to the device, run again on threads because the device has been lost. */
record Replay(
    Dispatcher dispatch, ProvedEntry launch, Supplier<EntryValues> values, CompiledVariant code)
    implements Runnable {
  /**
   * Null if threads might not give the device's bits, on which the program may already have acted.
   */
  static @Nullable Replay of(
      Dispatcher dispatch, ProvedEntry launch, CompiledVariant code, MathMode math) {
    return math != MathMode.EXACT || launch.plan().reductions().isInexact()
        ? null
        : new Replay(dispatch, launch, launch.values().forLater(), code);
  }

  @Override
  public void run() {
    ProvedEntry again =
        new ProvedEntry(
            launch.site(),
            launch.plan(),
            launch.binding(),
            values.get(),
            launch.scope(),
            launch.data());
    code.onThreads().run(again, dispatch.workers, dispatch.workers.count());
  }
}
