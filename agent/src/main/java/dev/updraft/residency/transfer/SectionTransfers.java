package dev.updraft.residency.transfer;

import dev.updraft.backend.Device;
import dev.updraft.residency.IndexSets;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.stream.Command;
import dev.updraft.section.IndexSet;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Copies sections of mapped arrays between the host and one device, and fills them there. The
 * caller holds the array's lock, and records the change in the directory.
 */
public final class SectionTransfers {
  /** Another way to make an upload that needs no packing. */
  @FunctionalInterface
  public interface Bypass {
    /** Returns false if the upload must go through the device's main queue after all. */
    boolean upload(Source source, Device.Buffer to, long offset, long bytes);
  }

  /** So many elements are downloaded with one piece of mask, which takes a bit of heap for each. */
  private static final long MASKED_AT_ONCE = 1 << 24;

  private static final int MOST_PACKERS = 4;

  private final Transfers transfers;
  private final Packer.SharedKernel kernel;
  private final Leases<Packer> packers;
  private final long packedBytes;

  /** {@code limit} is the device memory that the agent may use, of which packing takes a share. */
  public SectionTransfers(Transfers transfers, long limit) {
    this.transfers = transfers;
    kernel = new Packer.SharedKernel(transfers.stream().device());
    packedBytes = Math.max(64 << 10, Math.min(64 << 20, limit / 16));
    packers = new Leases<>(MOST_PACKERS, () -> new Packer(transfers, kernel, packedBytes));
  }

  public Transfers transfers() {
    return transfers;
  }

  /** Pins memory and compiles the packing kernel now, so that the first launch need not. */
  public void prepare() {
    transfers.pinAll();
    kernel.get();
  }

  /** Queues the filling of a set of elements, in a buffer that starts at index {@code origin}. */
  public void fill(Device.Buffer data, long origin, int width, IndexSet set, long bits) {
    if (bits == 0 && set.mostRuns() <= Packer.FEW_RUNS) {
      set.forEachRun(
          (from, to) ->
              transfers.stream()
                  .submit(new Command.Fill(data, (from - origin) * width, (to - from) * width)));
    } else {
      packers.use(packer -> packer.fill(data, origin, width, set, bits));
    }
  }

  /** Queues the upload of a section, and returns the bytes that travel. */
  public long upload(MappedArray mapped, IndexSet section, @Nullable Bypass bypass) {
    int width = mapped.element().bytes();
    Device.Buffer buffer = mapped.storage().buffer();
    long origin = mapped.storage().origin();
    long moved = 0;
    for (SectionCopy copy :
        SectionCopy.plan(section, width, mapped.validity()::isStaleOnHost, packedBytes)) {
      long bytes = copy.length() * width;
      Source source = source(mapped, copy.withGaps());
      if (copy.packed()) {
        packers.use(
            packer -> {
              transfers.upload(source, packer.packed(bytes), 0, bytes);
              packer.scatter(buffer, origin, width, copy.wanted());
            });
      } else {
        long offset = (copy.wanted().first() - origin) * width;
        if (bypass == null || !bypass.upload(source, buffer, offset, bytes)) {
          transfers.upload(source, buffer, offset, bytes);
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
   * @param plainly the gaps travel too, so that no kernel and no memory is needed
   */
  public long download(MappedArray mapped, IndexSet section, boolean masked, boolean plainly) {
    int width = mapped.element().bytes();
    long moved = 0;
    for (IndexSet part : IndexSets.parts(section, masked ? MASKED_AT_ONCE : section.size())) {
      List<SectionCopy> copies =
          plainly
              ? List.of(new SectionCopy(part, false))
              : SectionCopy.plan(part, width, gaps -> false, packedBytes);
      for (SectionCopy copy : copies) {
        byte[] stored = masked ? readMask(mapped, copy) : null;
        fetch(mapped, mapped.storage().buffer(), width, copy, sink(mapped, copy, stored));
        moved += copy.length() * width;
      }
    }
    return moved;
  }

  /** Whether a section has so few gaps that it is best copied with them. */
  public static boolean isDense(IndexSet section) {
    return SectionCopy.isDense(section);
  }

  /** A sink that takes a section with its gaps, and stores only the section on the host. */
  public static Sink sinkOf(MappedArray mapped, IndexSet section) {
    return sink(mapped, new SectionCopy(section, false), null);
  }

  /** Whether the host has nothing but zero bits in a section. */
  public static boolean isZeroOnHost(MappedArray mapped, IndexSet section) {
    return StagingView.isZero(mapped, section);
  }

  /** The first index of a section at which the host and the device differ, or -1. */
  public long firstDifference(MappedArray mapped, IndexSet section) {
    int width = mapped.element().bytes();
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
    fetch(mapped, mapped.storage().buffer(), width, copy, sink);
    return first.get() == Long.MAX_VALUE ? -1 : first.get();
  }

  public void close() {
    transfers.close();
    packers.all().forEach(Packer::close);
  }

  private void fetch(
      MappedArray mapped, Device.Buffer from, int width, SectionCopy copy, Sink sink) {
    long origin = mapped.storage().origin();
    long bytes = copy.length() * width;
    if (copy.packed()) {
      packers.use(
          packer ->
              transfers.download(
                  packer.gather(from, origin, width, copy.wanted()), 0, bytes, sink));
    } else {
      transfers.download(from, (copy.wanted().first() - origin) * width, bytes, sink);
    }
  }

  /** Returns one bit for each element of the copy. */
  private byte[] readMask(MappedArray mapped, SectionCopy copy) {
    byte[] bits = new byte[Math.toIntExact((copy.length() + 7) / 8)];
    fetch(
        mapped,
        mapped.storage().maskBuffer(),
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
      StagingView stage = new StagingView(staging, mapped.element());
      long start = offset / mapped.element().bytes();
      copy.forEachRun(
          start, stage.length(), (at, from, to) -> stage.copy(true, at, mapped, from, to));
    };
  }

  private static Sink sink(MappedArray mapped, SectionCopy copy, byte @Nullable [] stored) {
    return (staging, offset) -> {
      mapped.validity().endJournal();
      StagingView stage = new StagingView(staging, mapped.element());
      long start = offset / mapped.element().bytes();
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
