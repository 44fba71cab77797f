package dev.updraft.residency.stream;

import dev.updraft.backend.Device;
import dev.updraft.backend.Grid;
import dev.updraft.residency.BufferView;
import dev.updraft.section.IndexSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One piece of work for a device's queue. */
public sealed interface Command {
  /** Runs a kernel. */
  record Launch(Device.Kernel kernel, List<Object> arguments, Grid grid) implements Command {}

  /** Copies within the device, between ranges that do not overlap. */
  record Copy(Device.Buffer from, long fromOffset, Device.Buffer to, long toOffset, long bytes)
      implements Command {}

  /** Fills a range with zeros. */
  record Fill(Device.Buffer buffer, long offset, long bytes) implements Command {}

  /** Copies the first bytes of pinned memory to the device. */
  record Upload(Device.Pinned from, Device.Buffer to, long offset, int bytes) implements Command {}

  /** Copies from the device into the first bytes of pinned memory. */
  record Download(Device.Buffer from, long offset, Device.Pinned to, int bytes)
      implements Command {}

  /**
   * Runs one sweep of a stencil. The stream may hold it back to run several sweeps as one kernel.
   *
   * @param shape everything but the two grids that decides what the sweep computes
   * @param stored the indices that it stores to
   * @param fused is null until that kernel is compiled
   */
  record Sweep(
      Stencil stencil,
      BufferView from,
      BufferView to,
      Object shape,
      IndexSet stored,
      Launch alone,
      @Nullable Fused fused)
      implements Command {
    /** Whether this is the same sweep as an earlier one, with the two grids swapped. */
    boolean follows(Sweep before) {
      return isLike(before) && from.equals(before.to) && to.equals(before.from);
    }

    boolean repeats(Sweep before) {
      return isLike(before) && from.equals(before.from) && to.equals(before.to);
    }

    /** Whether a command copies all that this sweep has stored to the same cells of its input. */
    boolean isCopiedBackBy(Command next) {
      if (next instanceof Sweep sweep) {
        return sweep.stencil.isCopy()
            && sweep.from.equals(to)
            && sweep.to.equals(from)
            && sweep.stored.containsAll(stored);
      }
      if (!(next instanceof Copy copy)
          || !copy.from.equals(to.buffer())
          || !copy.to.equals(from.buffer())) {
        return false;
      }
      int width = stencil.elementBytes();
      long first = copy.fromOffset / width + to.offset();
      return first == copy.toOffset / width + from.offset()
          && first <= stored.first()
          && stored.end() <= first + copy.bytes / width;
    }

    private boolean isLike(Sweep before) {
      return alone.kernel().equals(before.alone.kernel()) && shape.equals(before.shape);
    }
  }

  /**
   * The launches that run a sweep and some that follow it, for each way in which they can follow.
   */
  record Fused(Launch swapped, Launch copiedBack) {}

  /** What all sweeps of one stencil share. */
  interface Stencil {
    /** The number of sweeps that the fused kernel runs. */
    int together();

    int elementBytes();

    /** Whether it only copies each cell that it stores to. */
    boolean isCopy();

    /** Notes that the fused kernel has been queued. */
    void ranTogether();

    /** Notes a sweep that ran alone, though it came after enough others to have been fused. */
    void missed();

    /** Notes that the device has refused the fused kernel. */
    void giveUp();
  }
}
