package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.threads.ThreadProgram;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Refused;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.schedule.BlockedSum;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs an entry as chunks of consecutive iterations: because its data exceeds {@code
 * device-memory}, because one kernel would exceed the {@link KernelTimeLimit}, or so that the
 * results of one chunk are downloaded while the next is uploaded.
 */
final class ChunkedExecution {
  private static final int MOST_CHUNKS = 4096;

  private static final int OVERLAPPED_CHUNKS = 8;

  private record Chunk(
      ProvedEntry launch,
      List<ArrayUse> uses,
      DeviceProgram program,
      ThreadProgram fallback,
      @Nullable Replay replay) {}

  private final Dispatcher dispatch;
  private final DeviceInfo device;
  private final ProvedEntry whole;
  private final Specialisation.Chunked chunked;
  private final List<Chunk> chunks = new ArrayList<>();
  private boolean onThreads;
  private boolean ran;

  private ChunkedExecution(
      Dispatcher dispatch, DeviceInfo device, ProvedEntry whole, Specialisation.Chunked chunked) {
    this.dispatch = dispatch;
    this.device = device;
    this.whole = whole;
    this.chunked = chunked;
  }

  /**
   * Proves and compiles every chunk. Empty if there are none that fit, or the nest is transformed.
   */
  static Optional<ChunkedExecution> of(
      Dispatcher dispatch, DeviceInfo device, ProvedEntry whole, Specialisation specialisation) {
    // Chunks would add a sum's blocks in another order than threads do.
    if (whole.plan().restructuring() != null
        || (!dispatch.always() && BlockedSum.appliesTo(whole.plan(), whole.binding()))) {
      return Optional.empty();
    }
    Specialisation.Chunked chunked = specialisation.chunked(whole.plan());
    return Optional.of(new ChunkedExecution(dispatch, device, whole, chunked))
        .filter(execution -> execution.cut(2, true));
  }

  /** Runs an entry with its copies overlapped, or returns empty with nothing done. */
  static Optional<ChunkedExecution> overlapped(
      Dispatcher dispatch,
      DeviceInfo device,
      ProvedEntry whole,
      List<ArrayUse> uses,
      Specialisation specialisation) {
    if (!dispatch.residency.paysToOverlap(whole.scope(), whole.site(), uses)
        || whole.binding().variant().mayFault()
        || !whole.plan().scratch().isEmpty()
        || whole.plan().restructuring() != null
        || !whole.plan().root().carried().isEmpty()) {
      return Optional.empty();
    }
    Specialisation.Chunked chunked = specialisation.chunked(whole.plan());
    return Optional.of(new ChunkedExecution(dispatch, device, whole, chunked))
        .filter(
            execution ->
                execution.cut(OVERLAPPED_CHUNKS, dispatch.always())
                    && execution.runOverlapped(uses));
  }

  /** Whether the device failed on the way, so that threads ran the rest. */
  boolean endedOnThreads() {
    return onThreads;
  }

  /**
   * Returns false or throws {@link Refused}, with the program's data as it was, unless all chunks
   * ran. The original loop cannot start in the middle, so one that may fault is tried out first.
   */
  boolean run() {
    if (whole.binding().variant().mayFault()) {
      for (Chunk chunk : chunks) {
        if (!chunk.program().warmUp(chunk.launch(), chunk.uses(), dispatch.residency)) {
          return false;
        }
      }
    }
    if (!ranOnDevice(chunks.get(0))) {
      return false;
    }
    try {
      chunks.subList(1, chunks.size()).forEach(this::runAnywhere);
    } catch (RuntimeException | LinkageError e) {
      throw new InternalError(whole.site() + " stopped after some of its iterations", e);
    }
    List<Loop.Carried> sums = whole.plan().root().carried();
    whole.finish(
        chunks.stream()
            .flatMapToLong(
                chunk ->
                    sums.stream()
                        .mapToLong(sum -> chunk.launch().values().applyAsLong(sum.result())))
            .toArray());
    return true;
  }

  private boolean runOverlapped(List<ArrayUse> uses) {
    return dispatch.residency.overlap(whole.scope(), whole.site(), uses, () -> ran = run()) && ran;
  }

  private void runAnywhere(Chunk chunk) {
    onThreads = onThreads || !ranOnDevice(chunk);
    if (onThreads) {
      dispatch.residency.hostAccess(whole.scope(), whole.site(), chunk.uses());
      chunk.fallback().run(chunk.launch(), dispatch.workers, dispatch.workers.count());
    }
  }

  private boolean ranOnDevice(Chunk chunk) {
    DeviceProgram.Calls calls = chunk.program().calls(chunk.launch());
    return chunk
            .program()
            .run(chunk.launch(), calls, chunk.uses(), dispatch.residency, chunk.replay())
        == LaunchOutcome.DONE;
  }

  /**
   * Starts with so many chunks, and halves their size whenever one does not fit.
   *
   * @param waits for the compiler
   */
  private boolean cut(int pieces, boolean waits) {
    int trips = whole.trips();
    int size = (trips - 1) / pieces + 1;
    for (int first = 0; first < trips; ) {
      if (size == 0 || chunks.size() + (trips - first) / size > MOST_CHUNKS) {
        return false;
      }
      int count = Math.min(size, trips - first);
      Specialisation.Part part;
      try {
        part = chunked.part(whole, first, count);
      } catch (Refused refused) {
        return false;
      }
      ProvedEntry launch = part.launch();
      List<ArrayUse> uses = launch.uses();
      if (!dispatch.residency.fits(uses, launch.scratchBytes())
          || !KernelTimeLimit.allows(device, launch.binding())) {
        size = count == 1 ? 0 : count - count / 2;
        continue;
      }
      Optional<DeviceProgram> program =
          part.code().onDevice(dispatch.accelerator, whole.site(), waits);
      if (program.isEmpty()) {
        return false;
      }
      Replay replay =
          Replay.of(dispatch, launch, part.code(), chunked.specialisation().rule.math());
      chunks.add(new Chunk(launch, uses, program.get(), part.code().onThreads(), replay));
      first += count;
    }
    return true;
  }
}
