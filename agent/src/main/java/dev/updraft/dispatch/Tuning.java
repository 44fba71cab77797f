package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.execution.threads.Workers;
import dev.updraft.log.Console;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Restructuring;
import dev.updraft.schedule.ScheduleThresholds;
import dev.updraft.schedule.Target;

/**
 * Settings that change how a loop runs but never its result. Tests use them to reach, with small
 * loops on a CPU, the code that large loops get on a GPU.
 *
 * @param asGpu whether a CPU device gets the kernels of a GPU, which take it seconds to compile
 * @param tracesSchedules whether the first launch of each kernel prints its schedule, and each
 *     launch of a transformed nest its transformations
 * @param cores those that the agent's background work shares with the program
 * @param verifiesSamples whether {@code verify} checks only the first, second, fourth and so on of
 *     the entries that one kernel serves, and lets the others be placed as usual
 * @param lacksGpu whether the config has left the back end open, and only threads are to be had
 */
public record Tuning(
    ScheduleThresholds thresholds,
    boolean asGpu,
    Workers.ChunkOrder chunkOrder,
    boolean tracesSchedules,
    int cores,
    boolean verifiesSamples,
    boolean lacksGpu) {
  /** The system property for {@link #verifiesSamples}. */
  public static final String VERIFY_SAMPLES = "updraft.verify-samples";

  public static final Tuning DEFAULT =
      new Tuning(
          ScheduleThresholds.DEFAULT, false, Workers.ChunkOrder.ASCENDING, false, 16, false, false);

  /** Reads the system properties, each of which is off unless it is {@code true}. */
  public static Tuning ofThisProcess(boolean lacksGpu) {
    ScheduleThresholds thresholds =
        Boolean.getBoolean("updraft.eager-schedules")
            ? ScheduleThresholds.EAGER
            : ScheduleThresholds.DEFAULT;
    return new Tuning(
        Boolean.getBoolean("updraft.small-functions")
            ? thresholds.withSmallFunctions()
            : thresholds,
        Boolean.getBoolean("updraft.gpu-kernels"),
        Boolean.getBoolean("updraft.descending-chunks")
            ? Workers.ChunkOrder.DESCENDING
            : Workers.ChunkOrder.ASCENDING,
        Boolean.getBoolean("updraft.trace-schedules"),
        Runtime.getRuntime().availableProcessors(),
        Boolean.getBoolean(VERIFY_SAMPLES),
        lacksGpu);
  }

  Target target(DeviceInfo device) {
    return new Target(
        device.gpu() || asGpu,
        device.computeUnits(),
        device.largestGroup(),
        device.localBytes(),
        thresholds);
  }

  /** Notes that a loop has been launched, if it was not parallel as it was written. */
  void trace(String site, Plan plan) {
    Restructuring restructuring = plan.restructuring();
    if (tracesSchedules
        && (restructuring == null ? plan.nest().isSearch() : !restructuring.applied().isEmpty())) {
      trace(site, restructuring == null ? "first match" : restructuring.applied().toString());
    }
  }

  /** Notes that a kernel of a loop has been launched for the first time. */
  void trace(String site, String schedule) {
    if (tracesSchedules) {
      Console.say("schedule of " + site + ": " + schedule);
    }
  }
}
