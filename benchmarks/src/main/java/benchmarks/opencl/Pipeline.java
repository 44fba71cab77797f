package benchmarks.opencl;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jocl.cl_command_queue;

/**
 * One trip of arrays to the device and back. The crew copies chunks to and from pinned memory,
 * while the caller, the only thread in the driver, keeps the bus busy with the chunks that are
 * ready.
 */
final class Pipeline {
  /** A range of elements of some arrays, and the moments at which it changes hands. */
  private record Chunk(
      int from, int count, CompletableFuture<Void> staged, CompletableFuture<Void> fetched) {}

  private static final int SMALLEST_CHUNK_BYTES = 256 << 10;
  private static final int LARGEST_CHUNK_BYTES = 4 << 20;

  private final Crew crew;
  private final cl_command_queue queue;
  private final List<Runnable> jobs = new ArrayList<>();

  Pipeline(Crew crew, cl_command_queue queue) {
    this.crew = crew;
    this.queue = queue;
  }

  /** Uploads everything, then computes, then downloads. */
  void run(List<Mirror> inputs, Runnable compute, List<Mirror> outputs) {
    List<List<Chunk>> up = inputs.stream().map(this::chunks).toList();
    List<List<Chunk>> down = outputs.stream().map(this::chunks).toList();
    for (int i = 0; i < inputs.size(); i++) {
      stageIn(inputs.subList(i, i + 1), up.get(i));
    }
    for (int i = 0; i < outputs.size(); i++) {
      stageOut(outputs.subList(i, i + 1), down.get(i));
    }
    CompletableFuture<Void> copying = crew.start(jobs);
    for (int i = 0; i < inputs.size(); i++) {
      for (int first = 0; first < up.get(i).size(); ) {
        List<Chunk> ready = ready(up.get(i), first);
        inputs.get(i).cross(true, queue, ready.get(0).from(), elements(ready));
        first += ready.size();
      }
    }
    compute.run();
    for (int i = 0; i < outputs.size(); i++) {
      for (Chunk chunk : down.get(i)) {
        outputs.get(i).cross(false, queue, chunk.from(), chunk.count());
        chunk.fetched().complete(null);
      }
    }
    copying.join();
  }

  /** Takes each range of elements through the device as soon as it is ready. */
  void stream(List<Mirror> inputs, Kernel kernel, List<Mirror> outputs) {
    List<Chunk> chunks = chunks(inputs.get(0));
    stageIn(inputs, chunks);
    stageOut(outputs, chunks);
    CompletableFuture<Void> copying = crew.start(jobs);
    for (Chunk chunk : chunks) {
      chunk.staged().join();
      inputs.forEach(input -> input.cross(true, queue, chunk.from(), chunk.count()));
      kernel.launchRange(chunk.from(), chunk.count());
      outputs.forEach(output -> output.cross(false, queue, chunk.from(), chunk.count()));
      chunk.fetched().complete(null);
    }
    copying.join();
  }

  private List<Chunk> chunks(Mirror mirror) {
    long share =
        Long.highestOneBit((long) mirror.length() * mirror.elementBytes() / crew.size() / 2);
    long bytes = Math.max(SMALLEST_CHUNK_BYTES, Math.min(LARGEST_CHUNK_BYTES, share));
    int step = (int) bytes / mirror.elementBytes();
    List<Chunk> chunks = new ArrayList<>();
    for (int from = 0; from < mirror.length(); from += step) {
      int count = Math.min(step, mirror.length() - from);
      chunks.add(new Chunk(from, count, new CompletableFuture<>(), new CompletableFuture<>()));
    }
    return chunks;
  }

  /** An array of one small chunk is not worth waking a thread for. */
  private void stageIn(List<Mirror> mirrors, List<Chunk> chunks) {
    for (Chunk chunk : chunks) {
      Runnable job =
          () -> {
            mirrors.forEach(mirror -> mirror.stage(true, chunk.from(), chunk.count()));
            chunk.staged().complete(null);
          };
      if (chunks.size() == 1) {
        job.run();
      } else {
        jobs.add(job);
      }
    }
  }

  private void stageOut(List<Mirror> mirrors, List<Chunk> chunks) {
    for (Chunk chunk : chunks) {
      Runnable job =
          () -> mirrors.forEach(mirror -> mirror.stage(false, chunk.from(), chunk.count()));
      if (chunks.size() == 1) {
        chunk.fetched().thenRun(job);
      } else {
        jobs.add(
            () -> {
              while (!chunk.fetched().isDone()) {
                Thread.yield();
              }
              job.run();
            });
      }
    }
  }

  /** Waits for one chunk, and adds those after it that are staged too. */
  private static List<Chunk> ready(List<Chunk> chunks, int first) {
    chunks.get(first).staged().join();
    int end = first + 1;
    while (end < chunks.size() && chunks.get(end).staged().isDone()) {
      end++;
    }
    return chunks.subList(first, end);
  }

  private static int elements(List<Chunk> chunks) {
    return chunks.stream().mapToInt(Chunk::count).sum();
  }
}
