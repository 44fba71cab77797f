package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.residency.IndexSets;
import dev.updraft.residency.transfer.Sink;
import dev.updraft.residency.transfer.Source;
import dev.updraft.residency.transfer.Transfers;
import dev.updraft.section.IndexSet;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Copies sections of mirrors between the host and one device. Keeps no account of them. */
final class SectionTransfers {
  /** So many elements come home through one piece of mask, which takes a bit for each. */
  private static final long MASKED_AT_ONCE = 1 << 24;

  private final Device device;
  private final Transfers transfers;
  private final Packer packer;

  SectionTransfers(Device device, long limit) {
    this(device, new Transfers(device), limit);
  }

  private SectionTransfers(Device device, Transfers transfers, long limit) {
    this.device = device;
    this.transfers = transfers;
    packer = new Packer(device, transfers, limit);
  }

  /** A bus for plain downloads beside this one's uploads. */
  SectionTransfers lane() {
    return new SectionTransfers(device.lane(), transfers.lane(), 0);
  }

  Device device() {
    return device;
  }

  Transfers transfers() {
    return transfers;
  }

  Packer packer() {
    return packer;
  }

  /** Waits for all queued work, and throws if any of it has failed. */
  void confirm() {
    transfers.settle();
    device.finish();
  }

  /**
   * Returns the bytes that travelled.
   *
   * @param doubleBuffer takes the large parts, if a kernel may be running
   */
  long upload(MappedArray mapped, IndexSet section, @Nullable DoubleBuffer doubleBuffer) {
    int width = mapped.element.bytes();
    long origin = mapped.window.first();
    long moved = 0;
    for (SectionCopy copy :
        SectionCopy.plan(section, width, mapped::isStaleOnHost, packer.capacity())) {
      long bytes = copy.length() * width;
      Source source = source(mapped, copy.withGaps());
      if (copy.packed()) {
        transfers.upload(source, packer.packed(bytes), 0, bytes);
        packer.scatter(mapped.buffer(), origin, width, copy.wanted());
      } else {
        long offset = (copy.wanted().first() - origin) * width;
        if (doubleBuffer == null || !doubleBuffer.upload(source, mapped.buffer(), offset, bytes)) {
          transfers.upload(source, mapped.buffer(), offset, bytes);
        }
      }
      moved += bytes;
    }
    return moved;
  }

  /**
   * Stores a section on the host, and nothing between its elements. Returns the bytes that
   * travelled.
   *
   * @param masked only the elements whose mask is set are stored
   * @param plainly with all gaps, so that no kernel and no memory is needed
   */
  long download(MappedArray mapped, IndexSet section, boolean masked, boolean plainly) {
    int width = mapped.element.bytes();
    long moved = 0;
    for (IndexSet part : IndexSets.parts(section, masked ? MASKED_AT_ONCE : section.size())) {
      List<SectionCopy> legs =
          plainly
              ? List.of(new SectionCopy(part, false))
              : SectionCopy.plan(part, width, gaps -> false, packer.capacity());
      for (SectionCopy copy : legs) {
        byte[] stored = masked ? readMask(mapped, copy) : null;
        fetch(mapped, mapped.buffer(), width, copy, sink(mapped, copy, stored));
        moved += copy.length() * width;
      }
    }
    return moved;
  }

  /** The first index of a section at which the host and the device differ, or -1. */
  long firstDifference(MappedArray mapped, IndexSet section) {
    int width = mapped.element.bytes();
    SectionCopy copy = new SectionCopy(section, false);
    AtomicLong first = new AtomicLong(Long.MAX_VALUE);
    Sink sink =
        (staging, offset) -> {
          // What no row has an element for stays as the device has it.
          ByteBuffer host = ByteBuffer.allocate(staging.limit()).order(staging.order());
          host.put(0, staging, 0, staging.limit());
          source(mapped, copy).fill(host, offset);
          int at = host.mismatch(staging);
          if (at >= 0) {
            first.accumulateAndGet(section.first() + (offset + at) / width, Math::min);
          }
        };
    fetch(mapped, mapped.buffer(), width, copy, sink);
    return first.get() == Long.MAX_VALUE ? -1 : first.get();
  }

  void close() {
    transfers.close();
    packer.close();
  }

  private void fetch(
      MappedArray mapped, Device.Buffer from, int width, SectionCopy copy, Sink sink) {
    long origin = mapped.window.first();
    long bytes = copy.length() * width;
    if (copy.packed()) {
      transfers.download(packer.gather(from, origin, width, copy.wanted()), 0, bytes, sink);
    } else {
      transfers.download(from, (copy.wanted().first() - origin) * width, bytes, sink);
    }
  }

  /** One bit for each element of the leg. */
  private byte[] readMask(MappedArray mapped, SectionCopy copy) {
    byte[] bits = new byte[Math.toIntExact((copy.length() + 7) / 8)];
    fetch(
        mapped,
        mapped.maskBuffer(),
        1,
        copy,
        (staging, from) -> {
          for (int i = 0; i < staging.limit(); i++) {
            bits[(int) ((from + i) >> 3)] |= (byte) ((staging.get(i) & 1) << (i & 7));
          }
        });
    return bits;
  }

  private static Source source(MappedArray mapped, SectionCopy copy) {
    return (staging, offset) -> {
      StagingView stage = new StagingView(staging, mapped.element);
      long start = offset / mapped.element.bytes();
      copy.forEachRun(
          start, stage.length(), (at, from, to) -> stage.copy(true, at, mapped, from, to));
    };
  }

  private static Sink sink(MappedArray mapped, SectionCopy copy, byte @Nullable [] stored) {
    return (staging, offset) -> {
      StagingView stage = new StagingView(staging, mapped.element);
      long start = offset / mapped.element.bytes();
      copy.forEachRun(
          start,
          stage.length(),
          (at, from, to) -> {
            if (stored == null) {
              stage.copy(false, at, mapped, from, to);
              return;
            }
            int count = (int) (to - from);
            for (int i = skip(stored, start + at, 0, count, 0); i < count; ) {
              int end = skip(stored, start + at, i, count, 1);
              stage.copy(false, at + i, mapped, from + i, from + end);
              i = skip(stored, start + at, end, count, 0);
            }
          });
    };
  }

  /**
   * The first {@code i} from {@code from} on at which bit {@code base + i} differs from a value.
   */
  private static int skip(byte[] bits, long base, int from, int to, int value) {
    int i = from;
    while (i < to) {
      long position = base + i;
      int eight = bits[(int) (position >> 3)];
      if (eight == -value) {
        i += 8 - (int) (position & 7);
      } else if (((eight >> (position & 7)) & 1) == value) {
        i++;
      } else {
        break;
      }
    }
    return Math.min(i, to);
  }
}
