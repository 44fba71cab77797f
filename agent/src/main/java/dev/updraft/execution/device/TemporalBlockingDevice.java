package dev.updraft.execution.device;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.schedule.Kernel;
import java.nio.Buffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A device that holds back a chain of {@link StencilSweep}s, to queue several as one kernel. Every
 * other command first queues what is held, so nothing can tell the difference. A sweep that cannot
 * be queued stays held, and fails each later command until it can.
 */
public final class TemporalBlockingDevice implements Device {
  /** The first sweeps of a chain run at once, since most chains end there. */
  private static final int NEVER_HELD = 2;

  private final Device device;
  private final Consumer<DeviceException> refusals;
  private final Deque<StencilSweep> held = new ArrayDeque<>();
  private @Nullable StencilSweep last;
  private long length;

  /** {@code refusals} hears of each fused kernel that the device would not launch. */
  public TemporalBlockingDevice(Device device, Consumer<DeviceException> refusals) {
    this.device = device;
    this.refusals = refusals;
  }

  @Override
  public void launch(Kernel kernel, List<Object> arguments, Grid grid) {
    if (kernel instanceof StencilSweep sweep) {
      add(sweep);
    } else {
      release();
      device.launch(kernel, arguments, grid);
    }
  }

  /** A fused kernel leaves one grid stale, so it is queued only when another sweep follows it. */
  private synchronized void add(StencilSweep sweep) {
    if (last == null || !sweep.follows(last)) {
      release();
    }
    boolean holds =
        held.size() >= sweep.kind().together()
            ? queueFused()
            : !held.isEmpty() || (sweep.fused() != null && length >= NEVER_HELD);
    if (holds) {
      held.add(sweep);
    } else {
      sweep.alone().queue(device);
      if (length >= sweep.kind().together()) {
        sweep.kind().missed();
      }
    }
    last = sweep;
    length++;
  }

  /** Queues all that is held, and says whether as one kernel. */
  private boolean queueFused() {
    StencilSweep first = held.element();
    StencilSweep.Command fused = first.fused();
    if (fused != null && held.size() == first.kind().together()) {
      try {
        fused.queue(device);
        held.clear();
        first.kind().ranTogether();
        return true;
      } catch (DeviceException e) {
        first.kind().giveUp();
        refusals.accept(e);
      }
    }
    queueSingly();
    return false;
  }

  private synchronized void release() {
    last = null;
    length = 0;
    queueSingly();
  }

  private void queueSingly() {
    while (!held.isEmpty()) {
      held.element().alone().queue(device);
      held.remove();
    }
  }

  @Override
  public DeviceInfo info() {
    return device.info();
  }

  @Override
  public Buffer allocate(long bytes) {
    return device.allocate(bytes);
  }

  @Override
  public void free(Buffer buffer) {
    release();
    device.free(buffer);
  }

  @Override
  public Pinned pin(int bytes) {
    return device.pin(bytes);
  }

  @Override
  public Pending write(Pinned from, Buffer to, long offset, int bytes) {
    release();
    return device.write(from, to, offset, bytes);
  }

  @Override
  public Pending read(Buffer from, long offset, Pinned to, int bytes) {
    release();
    return device.read(from, offset, to, bytes);
  }

  @Override
  public void readBlocking(Buffer from, long offset, Pinned to, int bytes) {
    release();
    device.readBlocking(from, offset, to, bytes);
  }

  @Override
  public void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    release();
    device.copy(from, fromOffset, to, toOffset, bytes);
  }

  @Override
  public void zero(Buffer buffer, long offset, long bytes) {
    release();
    device.zero(buffer, offset, bytes);
  }

  @Override
  public Kernel compile(String source, String entry) {
    return device.compile(source, entry);
  }

  @Override
  public Device lane() {
    Device lane = device.lane();
    return lane == device ? this : lane;
  }

  @Override
  public void finish() {
    release();
    device.finish();
  }

  @Override
  public void close() {
    device.close();
  }
}
