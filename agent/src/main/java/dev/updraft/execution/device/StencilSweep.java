package dev.updraft.execution.device;

import dev.updraft.backend.Device;
import dev.updraft.backend.Grid;
import dev.updraft.residency.BufferView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One launch of a stencil, which stands in for its kernel so that a {@link TemporalBlockingDevice}
 * can hold it back.
 *
 * @param shape all but the two grids that decides what it computes
 * @param fused does this sweep and some that follow it, once that has been compiled
 */
record StencilSweep(
    Kind kind, BufferView from, BufferView to, Object shape, Command alone, @Nullable Command fused)
    implements Device.Kernel {
  /** What all launches of one stencil share. */
  interface Kind {
    /** The sweeps that the fused kernel does. */
    int together();

    /** Notes that the kernel for several sweeps has been queued. */
    void ranTogether();

    /** Notes a sweep that ran alone, though it came after enough others to have been fused. */
    void missed();

    /** The device has refused the fused kernel. */
    void giveUp();
  }

  /** A launch that is ready to be queued. */
  record Command(Device.Kernel kernel, List<Object> arguments, Grid grid) {
    void queue(Device device) {
      device.launch(kernel, arguments, grid);
    }
  }

  /** Whether it is the same sweep with the grids swapped. */
  boolean follows(StencilSweep before) {
    return alone.kernel().equals(before.alone.kernel())
        && from.equals(before.to)
        && to.equals(before.from)
        && shape.equals(before.shape);
  }
}
