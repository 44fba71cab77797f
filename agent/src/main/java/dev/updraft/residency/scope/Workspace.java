package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.backend.Grid;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The device as {@link KernelWork} uses it. Nothing here is logged. Exceptions are left to pass:
 * the launch turns them into an {@link LaunchOutcome}.
 */
public interface Workspace {
  /** Queues a kernel. Going through here tells a failed launch whether any array was changed. */
  void launch(Device.Kernel kernel, List<Object> arguments, Grid grid);

  /** At least so many bytes of any content, until the launch ends. Best taken before any kernel. */
  Device.Buffer scratch(long bytes);

  /** Waits for the queued kernels, and returns the first bytes of a buffer in native order. */
  ByteBuffer read(Device.Buffer from, int bytes);

  /** Clears the first bytes of a buffer. */
  void zero(Device.Buffer buffer, long bytes);
}
