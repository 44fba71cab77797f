package dev.updraft.residency.transfer;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceSources;
import dev.updraft.backend.Grid;
import dev.updraft.codegen.operators.COperators;
import dev.updraft.ir.MathMode;
import dev.updraft.residency.IndexSets;
import dev.updraft.residency.stream.Command;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.section.IndexSet;
import dev.updraft.section.SelectTable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers, scatters and fills any set of elements within the device, so that a strided section
 * crosses the bus as one dense copy. Its two small buffers do not count against the limit. One
 * thread at a time uses a packer.
 */
final class Packer {
  private static final int GATHER = 0;
  private static final int SCATTER = 1;
  private static final int FILL = 2;
  private static final long MOST_THREADS = 1 << 30;
  private static final int WIDEST_GROUP = 256;

  /** Up to so many calls on the device cost less than a table and a kernel. */
  static final int FEW_RUNS = 4;

  /** The kernel that all packers of a device share. It is compiled at its first use. */
  static final class SharedKernel {
    private final Device device;
    private Device.@Nullable Kernel kernel;
    private @Nullable DeviceException compileFailure;

    SharedKernel(Device device) {
      this.device = device;
    }

    synchronized Device.Kernel get() {
      if (compileFailure != null) {
        throw new DeviceException(String.valueOf(compileFailure.getMessage()), compileFailure);
      }
      if (kernel == null) {
        String text = DeviceSources.read(Packer.class, "move_set.c");
        try {
          String prelude = COperators.prelude(device.info().dialect(), MathMode.EXACT, text);
          kernel = device.compile(prelude + text, "move_set");
        } catch (DeviceException e) {
          compileFailure = e;
          throw e;
        }
      }
      return kernel;
    }
  }

  private final CommandStream stream;
  private final Transfers transfers;
  private final SharedKernel kernel;
  private final long capacity;
  private Device.@Nullable Buffer packed;
  private Device.@Nullable Buffer table;

  /** The set that {@link #table} describes. */
  private IndexSet tabled = IndexSet.EMPTY;

  /** {@code capacity} is the most bytes that can be packed at once. */
  Packer(Transfers transfers, SharedKernel kernel, long capacity) {
    this.transfers = transfers;
    this.kernel = kernel;
    this.capacity = capacity;
    stream = transfers.stream();
  }

  /** Where packed elements lie. */
  Device.Buffer packed(long bytes) {
    Device.Buffer buffer = packed;
    if (buffer == null || buffer.bytes() < bytes) {
      packed = null;
      buffer = replace(buffer, Math.min(capacity, 2 * bytes));
      packed = buffer;
    }
    return buffer;
  }

  /** Packs a set of elements, of a buffer that starts at index {@code origin}. */
  Device.Buffer gather(Device.Buffer data, long origin, int width, IndexSet set) {
    Device.Buffer to = packed(set.size() * width);
    run(GATHER, data, to, origin, width, set, 0);
    return to;
  }

  /** The inverse of {@link #gather}. */
  void scatter(Device.Buffer data, long origin, int width, IndexSet set) {
    run(SCATTER, data, packed(set.size() * width), origin, width, set, 0);
  }

  void fill(Device.Buffer data, long origin, int width, IndexSet set, long bits) {
    for (IndexSet part : IndexSets.parts(set, MOST_THREADS)) {
      run(FILL, data, packed(Long.BYTES), origin, width, part, bits);
    }
  }

  void close() {
    for (Device.Buffer buffer : Arrays.asList(packed, table)) {
      if (buffer != null) {
        stream.free(buffer);
      }
    }
    packed = null;
    table = null;
  }

  private void run(
      int mode,
      Device.Buffer data,
      Device.Buffer dense,
      long origin,
      int width,
      IndexSet set,
      long bits) {
    Device.Kernel compiled = kernel.get();
    int most = Math.min(stream.device().info().largestGroup(), compiled.largestGroup());
    int group = Math.min(WIDEST_GROUP, most);
    stream.submit(
        new Command.Launch(
            compiled,
            List.of(data, dense, tableOf(set), set.size(), origin, width, mode, bits),
            Grid.line((int) ((set.size() + group - 1) / group), group)));
  }

  private Device.Buffer tableOf(IndexSet set) {
    Device.Buffer buffer = table;
    if (buffer != null && set.equals(tabled)) {
      return buffer;
    }
    long[] words = SelectTable.of(set);
    long bytes = (long) words.length * Long.BYTES;
    tabled = IndexSet.EMPTY;
    if (buffer == null || buffer.bytes() < bytes) {
      table = null;
      buffer = replace(buffer, Math.max(4096, 2 * bytes));
      table = buffer;
    }
    transfers.upload(
        (staging, from) ->
            staging
                .asLongBuffer()
                .put(words, (int) (from / Long.BYTES), staging.limit() / Long.BYTES),
        buffer,
        0,
        bytes);
    tabled = set;
    return buffer;
  }

  private Device.Buffer replace(Device.@Nullable Buffer old, long bytes) {
    if (old != null) {
      stream.free(old);
    }
    return stream.device().allocate(bytes);
  }
}
