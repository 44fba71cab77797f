package dev.updraft.residency;

import dev.updraft.backend.Device;
import dev.updraft.section.IndexSet;
import dev.updraft.transfer.Sink;
import dev.updraft.transfer.Source;
import dev.updraft.transfer.Transfers;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Copies sections of mirrors between the host and one device. Keeps no account of them. */
final class Bus {
  /** So many elements come home through one piece of mask, which takes a bit for each. */
  private static final long MASKED_AT_ONCE = 1 << 24;

  private final Device device;
  private final Transfers transfers;
  private final Packer packer;

  Bus(Device device, long limit) {
    this(device, new Transfers(device), limit);
  }

  private Bus(Device device, Transfers transfers, long limit) {
    this.device = device;
    this.transfers = transfers;
    packer = new Packer(device, transfers, limit);
  }

  /** A bus for plain downloads beside this one's uploads. */
  Bus lane() {
    return new Bus(device.lane(), transfers.lane(), 0);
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
   * @param landing takes the large parts, if a kernel may be running
   */
  long upload(Mirror mirror, IndexSet section, @Nullable Landing landing) {
    int width = mirror.element.bytes();
    long origin = mirror.window.first();
    long moved = 0;
    for (Leg leg : Leg.plan(section, width, mirror::owes, packer.capacity())) {
      long bytes = leg.length() * width;
      Source source = source(mirror, leg.withGaps());
      if (leg.packed()) {
        transfers.upload(source, packer.packed(bytes), 0, bytes);
        packer.scatter(mirror.buffer(), origin, width, leg.wanted());
      } else {
        long offset = (leg.wanted().first() - origin) * width;
        if (landing == null || !landing.upload(source, mirror.buffer(), offset, bytes)) {
          transfers.upload(source, mirror.buffer(), offset, bytes);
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
  long download(Mirror mirror, IndexSet section, boolean masked, boolean plainly) {
    int width = mirror.element.bytes();
    long moved = 0;
    for (IndexSet part : Sets.parts(section, masked ? MASKED_AT_ONCE : section.size())) {
      List<Leg> legs =
          plainly
              ? List.of(new Leg(part, false))
              : Leg.plan(part, width, gaps -> false, packer.capacity());
      for (Leg leg : legs) {
        byte[] stored = masked ? readMask(mirror, leg) : null;
        fetch(mirror, mirror.buffer(), width, leg, sink(mirror, leg, stored));
        moved += leg.length() * width;
      }
    }
    return moved;
  }

  /** The first index of a section at which the host and the device differ, or -1. */
  long firstDifference(Mirror mirror, IndexSet section) {
    int width = mirror.element.bytes();
    Leg leg = new Leg(section, false);
    AtomicLong first = new AtomicLong(Long.MAX_VALUE);
    Sink sink =
        (staging, offset) -> {
          // What no row has an element for stays as the device has it.
          ByteBuffer host = ByteBuffer.allocate(staging.limit()).order(staging.order());
          host.put(0, staging, 0, staging.limit());
          source(mirror, leg).fill(host, offset);
          int at = host.mismatch(staging);
          if (at >= 0) {
            first.accumulateAndGet(section.first() + (offset + at) / width, Math::min);
          }
        };
    fetch(mirror, mirror.buffer(), width, leg, sink);
    return first.get() == Long.MAX_VALUE ? -1 : first.get();
  }

  void close() {
    transfers.close();
    packer.close();
  }

  private void fetch(Mirror mirror, Device.Buffer from, int width, Leg leg, Sink sink) {
    long origin = mirror.window.first();
    long bytes = leg.length() * width;
    if (leg.packed()) {
      transfers.download(packer.gather(from, origin, width, leg.wanted()), 0, bytes, sink);
    } else {
      transfers.download(from, (leg.wanted().first() - origin) * width, bytes, sink);
    }
  }

  /** One bit for each element of the leg. */
  private byte[] readMask(Mirror mirror, Leg leg) {
    byte[] bits = new byte[Math.toIntExact((leg.length() + 7) / 8)];
    fetch(
        mirror,
        mirror.maskBuffer(),
        1,
        leg,
        (staging, from) -> {
          for (int i = 0; i < staging.limit(); i++) {
            bits[(int) ((from + i) >> 3)] |= (byte) ((staging.get(i) & 1) << (i & 7));
          }
        });
    return bits;
  }

  private static Source source(Mirror mirror, Leg leg) {
    return (staging, offset) -> {
      Stage stage = new Stage(staging, mirror.element);
      long start = offset / mirror.element.bytes();
      leg.forEachRun(
          start, stage.length(), (at, from, to) -> stage.copy(true, at, mirror, from, to));
    };
  }

  private static Sink sink(Mirror mirror, Leg leg, byte @Nullable [] stored) {
    return (staging, offset) -> {
      Stage stage = new Stage(staging, mirror.element);
      long start = offset / mirror.element.bytes();
      leg.forEachRun(
          start,
          stage.length(),
          (at, from, to) -> {
            if (stored == null) {
              stage.copy(false, at, mirror, from, to);
              return;
            }
            int count = (int) (to - from);
            for (int i = skip(stored, start + at, 0, count, 0); i < count; ) {
              int end = skip(stored, start + at, i, count, 1);
              stage.copy(false, at + i, mirror, from + i, from + end);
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
