package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.bind.Binding;
import dev.updraft.bind.WorkProfile;
import dev.updraft.execution.live.ProvedEntry;

/**
 * Keeps kernels short on a device that the system resets when one runs for long. Windows allows two
 * seconds by default. The limits suit a slow integrated GPU, and on a fast one they still leave
 * kernels that take far longer than their launch.
 */
final class KernelTimeLimit {
  private static final double OPERATIONS_PER_COMPUTE_UNIT = 2.5e8;
  private static final double OPERATIONS_PER_THREAD = 2e7;

  private KernelTimeLimit() {}

  /** Whether an entry can run on the device at all, if need be as chunks of its iterations. */
  static boolean allowsInChunks(DeviceInfo device, ProvedEntry entry) {
    if (!device.timeLimited()) {
      return true;
    }
    Binding binding = entry.binding();
    WorkProfile profile = binding.profile();
    if (profile == null) {
      // Threads that share a point count as one, since its steps may have to keep their order.
      return binding.work() <= OPERATIONS_PER_THREAD * binding.points(entry.plan());
    }
    // A transformed nest is many kernels already, and these cannot be cut further.
    return profile.parts().stream()
        .allMatch(
            part -> part.work() <= Math.min(most(device), OPERATIONS_PER_THREAD * part.points()));
  }

  /** Whether an entry that {@link #allowsInChunks} accepts needs no chunks. */
  static boolean allows(DeviceInfo device, Binding binding) {
    return !device.timeLimited() || binding.profile() != null || binding.work() <= most(device);
  }

  private static double most(DeviceInfo device) {
    return OPERATIONS_PER_COMPUTE_UNIT * device.computeUnits();
  }
}
