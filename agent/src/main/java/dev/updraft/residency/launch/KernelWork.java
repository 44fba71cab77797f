package dev.updraft.residency.launch;

import dev.updraft.residency.BufferView;
import java.util.List;

/** The kernels of one launch. It runs while the launch holds the locks of its arrays. */
@FunctionalInterface
public interface KernelWork {
  /**
   * Queues the kernels, and waits only if it needs an answer from them. It runs again if it was
   * stopped by a lack of memory that other launches caused.
   *
   * @param placements one for each {@link ArrayUse}, in their order
   * @return false if a kernel faulted
   */
  boolean run(List<BufferView> placements, Workspace workspace);
}
