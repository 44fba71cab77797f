package dev.updraft.residency.scope;

import dev.updraft.residency.BufferView;
import java.util.List;

/** The kernels of one launch. Runs while no other thread uses the device. */
@FunctionalInterface
public interface KernelWork {
  /**
   * Queues the kernels, and waits only if it needs an answer from them.
   *
   * @param placements one for each {@link ArrayUse}, in their order
   * @return false if a kernel faulted
   */
  boolean run(List<BufferView> placements, Workspace workspace);
}
