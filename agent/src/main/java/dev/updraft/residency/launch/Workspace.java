package dev.updraft.residency.launch;

import dev.updraft.backend.Device;
import dev.updraft.residency.stream.Command;
import java.nio.ByteBuffer;

/**
 * The device as {@link KernelWork} uses it. Nothing here is logged. Exceptions are left to pass,
 * because the launch turns them into a {@link LaunchOutcome}.
 */
public interface Workspace {
  /**
   * Queues a command that may write to the launch's arrays. If it throws, it has written nothing.
   */
  void submit(Command command);

  /**
   * Returns at least so many bytes of any content, until the launch ends. Take them before any
   * kernel.
   */
  Device.Buffer scratch(long bytes);

  /** As {@link #scratch}, for a buffer that holds these numbers. */
  Device.Buffer upload(long[] numbers);

  /** Waits for the queued kernels, and returns the first bytes of a buffer in native order. */
  ByteBuffer read(Device.Buffer from, int bytes);

  /** Clears the first bytes of a scratch buffer. */
  void zero(Device.Buffer buffer, long bytes);
}
