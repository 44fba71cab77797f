package dev.updraft.backend.opencl;

import org.jocl.CL;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * The events of the launches, fills and copies within the device that nothing has checked yet.
 * OpenCL reports a command that ends abnormally only through its event, so each wait for the queue
 * also checks the events before it. The event objects are reused, so that nothing is allocated.
 *
 * <p>A caller holds this monitor from {@link #next} to {@link #queued}, to keep the queue's order.
 */
final class CommandEvents {
  private static final int SLOTS = 4096;

  private final cl_event[] ring;
  private final cl_event[] batch;
  private long queued;
  private long checked;
  private int failure = CL.CL_SUCCESS;

  /** Without {@code needed} no event is asked for, which saves a call of the driver for each. */
  CommandEvents(boolean needed) {
    ring = new cl_event[needed ? SLOTS : 0];
    for (int slot = 0; slot < ring.length; slot++) {
      ring[slot] = new cl_event();
    }
    batch = ring.clone();
  }

  /** The object that is to receive the event of the next command, or null if none is needed. */
  synchronized @Nullable cl_event next() {
    if (queued - checked == SLOTS) {
      check(checked + SLOTS / 2);
    }
    return ring.length == 0 ? null : ring[(int) (queued % SLOTS)];
  }

  /** Counts the command if its status says that the driver took it, and returns that status. */
  synchronized int queued(int status) {
    if (status == CL.CL_SUCCESS && ring.length > 0) {
      queued++;
    }
    return status;
  }

  synchronized long count() {
    return queued;
  }

  /** Throws, from then on, if one of the first {@code count} commands has ended abnormally. */
  synchronized void check(long count) {
    int length = (int) Math.max(0, count - checked);
    if (length > 0) {
      for (int i = 0; i < length; i++) {
        batch[i] = ring[(int) ((checked + i) % SLOTS)];
      }
      int status = CL.clWaitForEvents(length, batch);
      failure = failure == CL.CL_SUCCESS ? status : failure;
      release(count);
    }
    OpenClCalls.check(failure, "finish its work");
  }

  synchronized void releaseAll() {
    release(queued);
  }

  private void release(long count) {
    for (; checked < count; checked++) {
      CL.clReleaseEvent(ring[(int) (checked % SLOTS)]);
    }
  }
}
