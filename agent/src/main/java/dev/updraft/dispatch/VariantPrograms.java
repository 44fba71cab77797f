package dev.updraft.dispatch;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.bind.Variant;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.threads.ThreadProgram;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.schedule.Schedule;
import dev.updraft.schedule.Scheduler;
import dev.updraft.schedule.SizeClass;
import dev.updraft.schedule.Target;
import dev.updraft.schedule.Tile;
import dev.updraft.schedule.WorkGroup;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The programs that rest on one set of proved facts: one for threads, and one for the device under
 * each schedule. Each is made when it is first wanted.
 */
final class VariantPrograms {
  final int statements;

  /** The phases of a peeled iteration, or 0 for any other plan. */
  final int peeledPhases;

  final ThreadWarmUp warmUp;

  private final Plan plan;
  private final Variant variant;
  private final MathMode math;
  private final Tuning tuning;
  private final Map<Schedule, DeviceProgram> onDevice = new ConcurrentHashMap<>();
  private volatile @Nullable DeviceProgram forAnySize;
  private @Nullable ThreadProgram onThreads;
  private volatile @Nullable Refusal notOnThreads;

  VariantPrograms(Plan plan, Variant variant, MathMode math, Tuning tuning) {
    this.statements = Statements.all(plan.root().body()).size();
    this.peeledPhases = plan.isPeeled() ? plan.phases().size() : 0;
    this.warmUp = new ThreadWarmUp(this::onThreads, statements);
    this.plan = plan;
    this.variant = variant;
    this.math = math;
    this.tuning = tuning;
  }

  /** Why a device, or with null every device, cannot compute the plan as Java does. */
  Optional<String> whyUnsupported(@Nullable DeviceInfo device) {
    return DeviceProgram.whyUnsupported(plan, math, device);
  }

  /**
   * Chooses the schedule, and compiles it unless another size class has led to the same one. This
   * runs on the compiler's thread, once the device is open.
   *
   * @param later compiles the kernels that only make the program faster
   */
  DeviceProgram onDevice(
      Device device,
      String site,
      SizeClass sizes,
      Function<List<String>, List<Device.Kernel>> compiler,
      Executor later) {
    Set<Schedule> tried = new HashSet<>();
    DeviceException failure = null;
    // Only the compiler knows how many threads of a kernel fit into one work-group.
    for (int threads : new int[] {Integer.MAX_VALUE, WorkGroup.SIZE / 2, Tile.WIDTH / 2}) {
      Target target = tuning.target(device.info()).withLargestGroup(threads);
      Schedule chosen = Scheduler.choose(plan, variant, sizes, math, target);
      try {
        if (tried.add(chosen)) {
          DeviceProgram program =
              onDevice.computeIfAbsent(
                  chosen,
                  schedule ->
                      new DeviceProgram(
                          device,
                          new DeviceProgram.Source(plan, variant, math, schedule, target),
                          compiler,
                          later,
                          text -> tuning.trace(site, text)));
          if (sizes.servesAnySize()) {
            forAnySize = program;
          }
          return program;
        }
      } catch (DeviceException e) {
        failure = e;
      }
    }
    throw Objects.requireNonNull(failure);
  }

  /** Kernels that were made for other sizes and give the same results for these, or null. */
  @Nullable DeviceProgram standInFor(SizeClass sizes) {
    return sizes.sumsInBlocks() ? null : forAnySize;
  }

  /** False once {@link #onThreads} has refused. */
  boolean mayRunOnThreads() {
    return notOnThreads == null;
  }

  /** Throws {@link Refused} if no class has room for the code. */
  synchronized ThreadProgram onThreads() {
    if (onThreads == null && notOnThreads == null) {
      try {
        onThreads = new ThreadProgram(plan, variant);
      } catch (Refused refused) {
        notOnThreads = refused.refusal();
      }
    }
    if (onThreads == null) {
      throw new Refused(Objects.requireNonNull(notOnThreads));
    }
    return onThreads;
  }
}
