package dev.updraft.backend.tornado;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Copies and clears device memory by a kernel, as TornadoVM can queue neither. */
final class CopyKernel {
  private static final int BYTES_PER_THREAD = 16;
  private static final int MOST_GROUPS = 1 << 22;

  private final TornadoQueue queue;
  private final TornadoKernel kernel;
  private final int width;
  private final Grid oneGroup;

  /** The arguments of {@link #touch}, which must not allocate. */
  private final List<Object> touching = Arrays.asList(0L, 0L, 0L, 0L, 0L, 0);

  CopyKernel(TornadoQueue queue, TornadoCompiler compiler, DeviceInfo info) {
    this.queue = queue;
    kernel = compiler.compile(source(), "move");
    width = Math.min(256, info.largestGroup());
    oneGroup = grid(0);
  }

  void copy(TornadoBuffer from, long fromOffset, TornadoBuffer to, long toOffset, long bytes) {
    queue.launch(kernel, List.of(from, fromOffset, to, toOffset, bytes, 0), grid(bytes));
  }

  void zero(TornadoBuffer buffer, long offset, long bytes) {
    queue.launch(kernel, List.of(buffer, offset, buffer, offset, bytes, 1), grid(bytes));
  }

  /**
   * Queues a kernel that does nothing with a buffer, and throws if the driver refuses even that.
   * Returns its event.
   */
  synchronized long touch(TornadoBuffer buffer) {
    touching.set(0, buffer);
    touching.set(2, buffer);
    return queue.launchForEvent(kernel, touching, oneGroup);
  }

  void release() {
    kernel.release();
  }

  private Grid grid(long bytes) {
    return Grid.line((int) Math.min(MOST_GROUPS, bytes / BYTES_PER_THREAD / width + 1), width);
  }

  private static String source() {
    try (InputStream in = Objects.requireNonNull(CopyKernel.class.getResourceAsStream("move.c"))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
