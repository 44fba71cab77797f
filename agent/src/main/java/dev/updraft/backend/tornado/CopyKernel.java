package dev.updraft.backend.tornado;

import dev.updraft.backend.CheckedCompiler;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.DeviceSources;
import dev.updraft.backend.Grid;
import java.util.List;

/** Copies and clears CUDA memory by a kernel, as TornadoVM can queue neither. */
final class CopyKernel {
  private static final int BYTES_PER_THREAD = 16;
  private static final int MOST_GROUPS = 1 << 22;

  private final TornadoQueue queue;
  private final TornadoKernel kernel;
  private final int width;

  CopyKernel(TornadoQueue queue, CheckedCompiler compiler, DeviceInfo info) {
    this.queue = queue;
    kernel =
        (TornadoKernel) compiler.compile(DeviceSources.read(CopyKernel.class, "move.c"), "move");
    width = Math.min(256, info.largestGroup());
  }

  void copy(TornadoBuffer from, long fromOffset, TornadoBuffer to, long toOffset, long bytes) {
    queue.launch(kernel, List.of(from, fromOffset, to, toOffset, bytes, 0), grid(bytes));
  }

  void zero(TornadoBuffer buffer, long offset, long bytes) {
    queue.launch(kernel, List.of(buffer, offset, buffer, offset, bytes, 1), grid(bytes));
  }

  private Grid grid(long bytes) {
    return Grid.line((int) Math.min(MOST_GROUPS, bytes / BYTES_PER_THREAD / width + 1), width);
  }
}
