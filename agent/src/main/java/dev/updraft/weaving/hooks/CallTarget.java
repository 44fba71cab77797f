package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.MethodCode;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The method that a call runs for one class of receiver, and what has been found out about it. */
final class CallTarget {
  /** The receiver's class, or null for a call that is not virtual. */
  final @Nullable Class<?> receiver;

  final boolean dependsOnReceiver;

  /** The method, or null if it is the JDK's, is native or cannot be found. */
  private final @Nullable MethodName code;

  private final long generation;

  // Threads race on these caches, which is safe because they all compute the same values.
  private @Nullable MethodSummary summary;
  private @Nullable MethodEntry entry;
  private boolean lookedUp;
  private boolean streamsWoven;
  private boolean initialised;
  private final CallTimes times = new CallTimes();
  private boolean wasRestored;
  private int shortBatches;
  private int refusals;
  private long callsToSkip;

  CallTarget(
      @Nullable Class<?> receiver,
      @Nullable MethodName code,
      boolean dependsOnReceiver,
      long generation) {
    this.receiver = receiver;
    this.code = code;
    this.dependsOnReceiver = dependsOnReceiver;
    this.generation = generation;
    this.initialised = code == null || !code.isStatic();
  }

  boolean isCurrent(WeavingEnvironment environment) {
    return isOf(environment.classes.generation());
  }

  boolean isOf(long classesGeneration) {
    return generation == classesGeneration;
  }

  /** Whether the method may reach a loop, and therefore a gate. */
  boolean mayReachLoop(WeavingEnvironment environment) {
    MethodSummary known = summary(environment);
    if (!streamsWoven && !known.streamHosts().isEmpty() && mayDiscover(environment)) {
      streamsWoven = true;
      // Methods with stream loops are woven now, because they may run on other threads, where no
      // region would ask for them.
      known.streamHosts().forEach(host -> weave(environment, host, true, List::of));
    }
    return known.mayReachLoop();
  }

  /** False also while there has been no time to look at the method. */
  boolean reachesNoLoop(WeavingEnvironment environment) {
    return !mayReachLoop(environment) && (code == null || summary != null);
  }

  /** Whether this thread may now read or weave classes for the sake of a call. */
  static boolean mayDiscover(WeavingEnvironment environment) {
    return !environment.discovery.isSpent() && environment.mayWork();
  }

  boolean isHarmless(WeavingEnvironment environment) {
    return summary(environment).harmless() && !mayRunInitialiser(environment);
  }

  /** Whether the paths that do not throw call only code that the agent can analyse. */
  boolean isTransparent(WeavingEnvironment environment) {
    return summary(environment).transparent();
  }

  boolean mayRunInitialiser(WeavingEnvironment environment) {
    if (initialised || code == null) {
      return false;
    }
    if (!environment.mayWork()) {
      return true;
    }
    initialised = environment.callees.runsNoInitialiser(code.owner());
    return !initialised && !environment.classes.initialised(code.owner());
  }

  @Nullable MethodEntry woven(WeavingEnvironment environment) {
    MethodEntry known = entry;
    if (code != null && (known == null ? !lookedUp : !known.isCurrent())) {
      if (!environment.mayWork()) {
        return null;
      }
      known = code.code(environment.classes).map(environment.weaver::woven).orElse(null);
      entry = known;
      lookedUp = true;
    }
    return known;
  }

  /**
   * Tries to weave the method. After a failure it tries again at exponentially growing intervals.
   */
  @Nullable MethodEntry weave(
      WeavingEnvironment environment, boolean urgent, Supplier<List<MethodCode>> others) {
    if (code == null || --callsToSkip >= 0 || !mayDiscover(environment)) {
      return null;
    }
    MethodEntry woven = weave(environment, code, urgent, others);
    callsToSkip = woven == null ? 1L << Math.min(refusals++, Integer.SIZE) : 0;
    entry = woven;
    return woven;
  }

  /**
   * Counts a call in a loop, and returns whether such calls are too short to be given the region.
   * HotSpot would take the method's hooks for hot code, and compile all of it worse for good. Where
   * that is possible, the method also gets its original code back, at most once.
   */
  boolean isTooShort(WeavingEnvironment environment, MethodEntry woven) {
    long now = System.nanoTime();
    if (times.endsShortBatch(now)
        && !wasRestored
        && !Thresholds.areGuardsEnabled()
        && Integer.bitCount(++shortBatches) == 1
        && restore(environment, woven)) {
      return true;
    }
    WovenMethod method = woven.get();
    return times.areShort(now)
        && method != null
        && !method.hasLaunched
        && !environment.offloadsAlways();
  }

  /** Its callees are restored too, since no later call would find out that they are short. */
  boolean restore(WeavingEnvironment environment, @Nullable MethodEntry woven) {
    WovenMethod method = woven == null ? null : woven.get();
    if (code == null
        || woven == null
        || method == null
        || wasRestored
        || method.hasLaunched
        || woven.taskRule() != null
        || environment.offloader.expectsDevice()
        || !environment.mayWork()) {
      return false;
    }
    wasRestored = code.code(environment.classes).map(environment.weaver::restore).orElse(false);
    for (HookPoint point : method.points) {
      if (wasRestored && point instanceof ProgramCallPoint call) {
        call.restoreCallee(environment);
      }
    }
    return wasRestored;
  }

  /** Whether the method has been restored, and its calls have been short ever since. */
  boolean staysRestored(WeavingEnvironment environment) {
    if (!wasRestored || times.areLong()) {
      return false;
    }
    times.timeSinceLast(environment.offloader);
    return !times.areLong();
  }

  /**
   * Weaves a method. HotSpot stops compiling a running frame whose class is rewritten, so an urgent
   * request is honoured only under {@code when: always}.
   */
  private static @Nullable MethodEntry weave(
      WeavingEnvironment environment,
      MethodName method,
      boolean urgent,
      Supplier<List<MethodCode>> others) {
    long start = System.nanoTime();
    MethodEntry woven =
        method
            .code(environment.classes)
            .map(
                code ->
                    environment.weaver.weave(code, urgent && environment.offloadsAlways(), others))
            .orElse(null);
    environment.discovery.chargeSince(start);
    return woven;
  }

  private MethodSummary summary(WeavingEnvironment environment) {
    MethodSummary known = summary;
    if (known == null) {
      if (code == null || !mayDiscover(environment)) {
        return MethodSummary.UNKNOWN;
      }
      long start = System.nanoTime();
      known =
          code.code(environment.classes)
              .map(environment.callees::summary)
              .orElse(MethodSummary.UNKNOWN);
      environment.discovery.chargeSince(start);
      summary = known;
    }
    return known;
  }
}
