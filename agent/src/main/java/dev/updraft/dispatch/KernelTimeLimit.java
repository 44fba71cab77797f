package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.bind.Binding;
import dev.updraft.execution.device.DeviceProgram;

/**
 * Keeps kernels short on a device that the system resets when one runs for long. Windows allows two
 * seconds by default. The limits suit a slow integrated GPU, and on a fast one they still leave
 * kernels that take far longer than their launch.
 */
final class KernelTimeLimit {
  private static final double OPERATIONS_PER_COMPUTE_UNIT = 2.5e8;
  private static final double OPERATIONS_PER_THREAD = 2e7;

  private KernelTimeLimit() {}

  /** Whether the iterations are few enough for one launch. */
  static boolean allows(DeviceInfo device, Binding binding) {
    return !device.timeLimited()
        || binding.work() <= OPERATIONS_PER_COMPUTE_UNIT * device.computeUnits();
  }

  /** Whether each thread ends soon enough, which a launch of fewer iterations would not change. */
  static boolean allowsEachThread(DeviceProgram program, Binding binding) {
    return !program.device().timeLimited()
        || binding.work() <= OPERATIONS_PER_THREAD * program.points(binding);
  }
}
