package dev.updraft.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.KernelCache;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_platform_id;
import org.junit.jupiter.api.Test;

class CommandEventsTest {
  /** A command that waits for a failed user event is the one portable way to end abnormally. */
  @Test
  @SuppressWarnings(
      "deprecation") // The successor of clCreateCommandQueue is missing from OpenCL 1.2.
  void aCommandThatEndsAbnormallyFailsEveryCheckFromItsOwnOn() {
    OpenCl.offers(KernelCache.NONE);
    cl_platform_id[] platform = new cl_platform_id[1];
    CL.clGetPlatformIDs(1, platform, null);
    cl_device_id[] device = new cl_device_id[1];
    CL.clGetDeviceIDs(platform[0], CL.CL_DEVICE_TYPE_ALL, 1, device, null);
    cl_context context = CL.clCreateContext(null, 1, device, null, null, null);
    cl_command_queue queue = CL.clCreateCommandQueue(context, device[0], 0, null);
    CommandEvents events = new CommandEvents(true);
    for (int i = 0; i < 5000; i++) {
      events.queued(CL.clEnqueueMarkerWithWaitList(queue, 0, null, events.next()));
    }
    events.check(5000);

    cl_event[] cause = {CL.clCreateUserEvent(context, null)};
    events.queued(CL.clEnqueueMarkerWithWaitList(queue, 1, cause, events.next()));
    CL.clSetUserEventStatus(cause[0], -1);
    events.check(5000);
    assertThrows(DeviceException.class, () -> events.check(events.count()));
    assertThrows(DeviceException.class, () -> events.check(events.count()));
    CL.clReleaseEvent(cause[0]);
    CL.clReleaseCommandQueue(queue);
    CL.clReleaseContext(context);
  }

  @Test
  void aDriverWithStickyErrorsIsAskedForNoEvents() {
    CommandEvents events = new CommandEvents(false);
    assertNull(events.next());
    events.queued(CL.CL_SUCCESS);
    assertEquals(0, events.count());
  }
}
