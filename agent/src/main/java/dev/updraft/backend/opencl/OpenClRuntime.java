package dev.updraft.backend.opencl;

import dev.updraft.backend.Grid;
import dev.updraft.backend.KernelCompiler;

/**
 * The owner of a context on one OpenCL device. It makes the queues, buffers and kernels, and
 * launches the kernels. Every object is named by the driver's own handle, so that the agent can
 * copy data and read events on it.
 */
public interface OpenClRuntime {
  long context();

  long createQueue();

  long createBuffer(long bytes);

  KernelCompiler compiler();

  /**
   * Queues a kernel whose arguments are set, without allocating on the Java heap. One thread at a
   * time calls this.
   *
   * @param needsEvent whether the caller wants the command's event, which it must then release
   * @return the event, if it is needed
   * @throws DeviceException if the driver refuses the launch
   */
  long launch(long queue, long kernel, Grid grid, boolean needsEvent);

  /** Releases the context. */
  void close();
}
