package dev.updraft.dispatch;

import dev.updraft.backend.threads.ThreadProgram;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Refused;
import dev.updraft.residency.Outcome;
import dev.updraft.residency.Use;
import dev.updraft.run.DeviceProgram;
import dev.updraft.run.Launch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Runs an entry as chunks of consecutive iterations: because its data exceeds {@code
 * device-memory}, or so that the results of one chunk go home while the next is uploaded.
 */
final class Streaming {
  private static final int MOST_CHUNKS = 4096;

  private static final int OVERLAPPED_CHUNKS = 8;

  private record Chunk(Launch launch, List<Use> uses, DeviceProgram program, ThreadProgram spare) {}

  private final Dispatch dispatch;
  private final Launch whole;
  private final Specialisation.Chunked chunked;
  private final List<Chunk> chunks = new ArrayList<>();
  private boolean onThreads;
  private boolean ran;

  private Streaming(Dispatch dispatch, Launch whole, Specialisation.Chunked chunked) {
    this.dispatch = dispatch;
    this.whole = whole;
    this.chunked = chunked;
  }

  /** Proves and compiles every chunk. Empty if there are none that fit. */
  static Optional<Streaming> of(Dispatch dispatch, Launch whole, Specialisation fitting) {
    return fitting
        .chunked(whole.plan())
        .map(chunked -> new Streaming(dispatch, whole, chunked))
        .filter(streaming -> streaming.cut(2, true));
  }

  /** Runs an entry with its copies overlapped, or returns empty with nothing done. */
  static Optional<Streaming> overlapped(
      Dispatch dispatch, Launch whole, List<Use> uses, Specialisation fitting) {
    if (!dispatch.residency.paysToOverlap(whole.scope(), whole.site(), uses)
        || whole.binding().variant().mayFault()
        || !whole.plan().root().carried().isEmpty()) {
      return Optional.empty();
    }
    return fitting
        .chunked(whole.plan())
        .map(chunked -> new Streaming(dispatch, whole, chunked))
        .filter(
            streaming ->
                streaming.cut(OVERLAPPED_CHUNKS, dispatch.always())
                    && streaming.runOverlapped(uses));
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
        if (!chunk.program().rehearse(chunk.launch(), chunk.uses(), dispatch.residency)) {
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

  private boolean runOverlapped(List<Use> uses) {
    return dispatch.residency.overlap(whole.scope(), whole.site(), uses, () -> ran = run()) && ran;
  }

  private void runAnywhere(Chunk chunk) {
    onThreads = onThreads || !ranOnDevice(chunk);
    if (onThreads) {
      dispatch.residency.hostAccess(whole.scope(), whole.site(), chunk.uses());
      chunk.spare().run(chunk.launch(), dispatch.workers, dispatch.workers.count());
    }
  }

  private boolean ranOnDevice(Chunk chunk) {
    return chunk.program().run(chunk.launch(), chunk.uses(), dispatch.residency) == Outcome.DONE;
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
      Launch launch = part.launch();
      List<Use> uses = launch.uses();
      if (!dispatch.residency.fits(uses, launch.scratchBytes())) {
        size = count == 1 ? 0 : count - count / 2;
        continue;
      }
      Optional<DeviceProgram> program =
          part.code().onDevice(dispatch.accelerator, whole.site(), waits);
      if (program.isEmpty()) {
        return false;
      }
      chunks.add(new Chunk(launch, uses, program.get(), part.code().onThreads()));
      first += count;
    }
    return true;
  }
}
