package dev.updraft.residency.launch;

import dev.updraft.residency.BufferView;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

  /**
   * The same work on the host's arrays, for a device that is lost later on. It must read nothing
   * else that the program can change. Null if the work cannot be repeated.
   */
  default @Nullable Runnable replay() {
    return null;
  }

  /** This work with a {@link #replay}. */
  default KernelWork replayedBy(@Nullable Runnable replay) {
    return new KernelWork() {
      @Override
      public boolean run(List<BufferView> placements, Workspace workspace) {
        return KernelWork.this.run(placements, workspace);
      }

      @Override
      public @Nullable Runnable replay() {
        return replay;
      }
    };
  }
}
