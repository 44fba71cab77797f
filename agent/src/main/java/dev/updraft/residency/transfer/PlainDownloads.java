package dev.updraft.residency.transfer;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.ir.Element;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.directory.TransferHistory;
import dev.updraft.residency.directory.Validity;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.section.IndexSet;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Downloads all that the host lacks of an array, with no heap and a few frames of stack: piece by
 * piece through one pinned buffer, with the gaps, and on the calling thread. Threads take turns
 * with that buffer, since no other can be made while the heap is full.
 *
 * <p>Loading a class or linking a lambda also takes heap. So this code uses no lambda, and all of
 * it runs once before any data is on the device.
 */
public final class PlainDownloads {
  private static final int STAGING_BYTES = 256 << 10;
  private static final int MASKED_AT_ONCE = 16 << 10;

  private final CommandStream stream;
  private final Device.Pinned staging;
  private final StagingView[] stages = new StagingView[Element.values().length];
  private final byte[] mask = new byte[MASKED_AT_ONCE];

  /** {@code any} is a buffer of the device, which is read to link the device's own code. */
  public PlainDownloads(CommandStream stream, Device.Buffer any) {
    this.stream = stream;
    staging = stream.device().pin(STAGING_BYTES);
    for (Element element : Element.values()) {
      ByteBuffer bytes = staging.bytes().duplicate().order(ByteOrder.nativeOrder());
      stages[element.ordinal()] = new StagingView(bytes, element);
    }
    stream.readBlocking(any, 0, staging, 1);
    link();
  }

  /**
   * Returns the bytes that travelled. After a {@link DeviceException} or an error, the same
   * elements are stale on the host as before.
   */
  public synchronized long download(MappedArray mapped) {
    Validity validity = mapped.validity();
    validity.requireIntact();
    long bytes =
        download(mapped, validity.dirty(), false) + download(mapped, validity.marked(), true);
    validity.hostIsCurrent();
    return bytes;
  }

  private long download(MappedArray mapped, IndexSet section, boolean masked) {
    int width = mapped.element().bytes();
    long origin = mapped.storage().origin();
    long moved = 0;
    for (long rank = 0; rank < section.size(); ) {
      long from = section.select(rank);
      int count =
          (int) Math.min(section.end() - from, masked ? MASKED_AT_ONCE : STAGING_BYTES / width);
      if (masked) {
        read(mapped.storage().maskBuffer(), from - origin, count);
        staging.bytes().get(0, mask, 0, count);
      }
      read(mapped.storage().buffer(), (from - origin) * width, count * width);
      store(mapped, section, from, from + count, masked);
      moved += (long) count * width;
      rank = section.rank(from + count);
    }
    return moved;
  }

  private void read(Device.Buffer from, long offset, int bytes) {
    try {
      stream.readBlocking(from, offset, staging, bytes);
    } catch (DeviceException e) {
      // There is no other copy, so a second try is all that can save the program.
      stream.readBlocking(from, offset, staging, bytes);
    }
  }

  /** Stores the members of a section that lie in the staged range, and nothing between them. */
  private void store(MappedArray mapped, IndexSet section, long first, long end, boolean masked) {
    StagingView stage = stages[mapped.element().ordinal()];
    long endRank = section.rank(end);
    for (long rank = section.rank(first); rank < endRank; ) {
      long from = section.select(rank);
      long length = lengthOfRun(section, rank, endRank - rank);
      rank += length;
      int stop = (int) (from + length - first);
      for (int at = (int) (from - first); at < stop; ) {
        int next = masked ? at : stop;
        while (next < stop && (mask[next] & 1) != 0) {
          next++;
        }
        stage.copy(false, at, mapped, first + at, first + next);
        at = next + 1;
      }
    }
  }

  /** How many members from a rank on are consecutive, up to a limit. */
  private static long lengthOfRun(IndexSet section, long rank, long most) {
    long from = section.select(rank);
    long length = 1;
    for (long step = 1; step > 0; ) {
      long longer = length + step;
      if (longer <= most && section.select(rank + longer - 1) == from + longer - 1) {
        length = longer;
        step *= 2;
      } else {
        step /= 2;
      }
    }
    return length;
  }

  /** Stores short and long runs of every type to arrays that are then dropped. */
  private void link() {
    int n = 64;
    IndexSet section = IndexSet.range(0, 1).repeat(8, 2).union(IndexSet.range(n / 2, n));
    staging.bytes().get(0, mask, 0, 1).get(0, mask, 0, n);
    for (Object array :
        List.of(
            new boolean[n],
            new byte[n],
            new char[n],
            new short[n],
            new int[n],
            new long[n],
            new float[n],
            new double[n])) {
      HostArray flat = HostArray.flat(array);
      MappedArray mapped = MappedArray.temporary(flat, flat.all(), TransferHistory.unlisted(array));
      store(mapped, section, 0, n, false);
      download(mapped);
    }
  }
}
