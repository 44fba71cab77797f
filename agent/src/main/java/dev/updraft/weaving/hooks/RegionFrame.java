package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One frame of a woven method that is in a region. The frame keeps it in an extra local. */
final class RegionFrame {
  final WovenMethod method;
  final Region region;

  /** The frame that handed its region or its rule to this one, if there is one. */
  final @Nullable RegionFrame caller;

  /** The rule of the innermost marked method. Without one, no loop is offloaded. */
  final @Nullable Rule rule;

  /** Whether it may hold an array that is private state. */
  final boolean keepsState;

  /** Whether it may meet arrays that a promise has left on the device. */
  final boolean seesPromisedData;

  /** The innermost loop around the last call to which this frame handed its region. */
  @Nullable LoopPoint callingFrom;

  /** What the callee can do with the arguments that are now being guarded. */
  ProgramCallPoint.@Nullable Reach callee;

  /** Whether its guards let data stay on a device after a launch. */
  final boolean keepsData;

  /** Whether {@link #leave} will be called for it. */
  final boolean ends;

  /** What is left to do once the JDK call under way has returned. */
  @Nullable Consumer<@Nullable Object> afterCall;

  /** The first element that the {@code setAll} under way still has to set. */
  int resumeFrom;

  private @Nullable RunningLoop @Nullable [] loops;

  private @Nullable Handoff handoff;

  /** When the call began to be timed as one element of a stream, or 0. */
  private long timedSince;

  /** A hash of the methods on the stack from the region's first frame to this one. */
  private final long path;

  private @Nullable Map<String, @Nullable Object> variables;

  RegionFrame(
      WovenMethod method,
      @Nullable RegionFrame caller,
      boolean joins,
      @Nullable Rule inherited,
      @Nullable Handoff handoff) {
    this(method, caller, joins, inherited, handoff, true);
  }

  /**
   * Makes a frame that lasts for one entry of a loop, in a call that has no context. {@link #leave}
   * is never called for it.
   */
  static RegionFrame ofOneLoop(WovenMethod method, Rule rule) {
    return new RegionFrame(method, null, false, rule, null, false);
  }

  private RegionFrame(
      WovenMethod method,
      @Nullable RegionFrame caller,
      boolean joins,
      @Nullable Rule inherited,
      @Nullable Handoff handoff,
      boolean ends) {
    this.method = method;
    this.ends = ends;
    this.keepsData = ends && method.guarded() && method.isOwnerInitialised();
    this.caller = caller;
    this.handoff = handoff;
    this.region =
        joins && caller != null ? caller.region : new Region(method.environment, method.site);
    this.path = (joins && caller != null ? 1_000_003 * caller.path : 0) + method.hashCode();
    Rule own = method.role().rule();
    this.rule = own == null || (inherited != null && method.role().isOverride()) ? inherited : own;
    this.keepsState = method.keepsState || (joins && caller != null && caller.keepsState);
    this.seesPromisedData =
        keepsState || (rule != null && method.environment.promiseGuards.areNeeded());
    if (method.source.locks() && region.hasDeviceData) {
      region.sync(site(), "the method is synchronized");
    }
    if (!keepsData && region.hasDeviceData) {
      region.sync(site(), "another thread is initialising its class");
    }
  }

  RunningLoop running(LoopPoint point, int number) {
    if (loops == null) {
      loops = new RunningLoop[method.loops];
    }
    RunningLoop running = loops[number];
    if (running == null) {
      running = new RunningLoop(point, this);
      loops[number] = running;
    }
    return running;
  }

  /** Whether a call outside its loops may be long enough for the callee's loops to be offloaded. */
  boolean isWorthWeavingCallees() {
    CallTimes times = method.elementTimes;
    if (times == null || times.areLong()) {
      return true;
    }
    timedSince = timedSince == 0 ? System.nanoTime() : timedSince;
    return false;
  }

  boolean isJoined() {
    return caller != null && caller.region == region;
  }

  /** Whether guards have anything to do. */
  boolean isBusy() {
    return seesPromisedData || region.busy;
  }

  /** Whether an array that the frame can reach may be on the device. */
  boolean seesDevice() {
    return seesPromisedData || region.hasDeviceData;
  }

  /** The site of the method's first line. */
  String site() {
    return method.start;
  }

  Handoff handoff() {
    if (handoff == null) {
      handoff = Handoff.current();
    }
    return handoff;
  }

  Map<String, @Nullable Object> variables() {
    if (variables == null) {
      variables = new LinkedHashMap<>();
    }
    return variables;
  }

  /** Records that unguarded code may reach a value from now on. */
  void escape(@Nullable Object value, String site) {
    if (value != null && ArrayShapes.canReside(value)) {
      region.escape(value);
      if (keepsState) {
        method.environment.privateArrays.escape(region.scope(), value, site);
      }
    }
  }

  /** Comes before the frame runs or calls code without guards, which may touch any array. */
  void beforeUnguardedCode(String site, String why) {
    method.environment.createdData.beforeUnguardedCode(this, site, why);
    region.sync(site, why);
  }

  /** The method is about to return a value that may be an array. */
  void result(@Nullable Object value, String site) {
    if (caller != null && isJoined() && caller.keepsState == keepsState && !method.publishes()) {
      region.passBack(value, this, caller);
    } else {
      escape(value, site);
    }
  }

  /** Runs a loop through its gate. */
  int launch(Gate gate, LoopEntry entry, LiveValues values, Rule inForce, String site) {
    if (method.environment.isClosed() || !mayLaunch()) {
      return Gate.DECLINED;
    }
    Scope scope = region.beforeLaunch(site);
    int mark =
        method.environment.hasPromises ? ActivePromises.apply(this, scope) : ActivePromises.NO_MARK;
    int exit;
    try {
      exit = gate.enter(entry, values, inForce, scope);
    } finally {
      if (mark != ActivePromises.NO_MARK) {
        scope.promises().undeclare(mark);
      }
      region.refresh();
    }
    for (RegionFrame at = this; at != null && exit != Gate.DECLINED; at = at.caller) {
      at.method.hasLaunched = true;
      if (at.method.entry != null && (at.method.mayBackOff || at.method.entry.taskRule() != null)) {
        at.method.entry.launched();
      }
    }
    boolean keeps = keepsData && (!seesDevice() || method.environment.trustsJdk());
    if (exit == Gate.VERIFY || !keeps) {
      // Under verification the promised arrays are left alone: the verifier has already made them
      // current, and needs their device copies to compare with.
      region.releaseAll(seesPromisedData && (exit != Gate.VERIFY || !keeps), site);
    }
    return exit;
  }

  /**
   * Probing the stack takes microseconds, and a time step launches from the same depth each time.
   */
  private boolean mayLaunch() {
    if (region.hasStackAt(path)) {
      return method.environment.isPermitted();
    }
    boolean may = method.environment.mayWork();
    if (may) {
      region.foundStackAt(path);
    }
    return may;
  }

  void leave(String site) {
    if (timedSince != 0 && method.elementTimes != null) {
      method.elementTimes.timed(System.nanoTime() - timedSince, method.environment.offloader);
    }
    if (region.busy) {
      region.discardDead(this);
    }
    if (!isJoined()) {
      region.close(site);
    } else if (method.publishes()) {
      region.publish(site, "its end makes its stores visible to other threads");
    }
  }

  /** Withdraws this frame's offer, which an exception may have kept the last callee from taking. */
  void withdrawHandoff() {
    if (handoff != null) {
      handoff.withdraw(this);
    }
  }
}
