package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.residency.Scope;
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

  /** The frame that handed over, if one did. */
  final @Nullable RegionFrame caller;

  /** Of the innermost marked method. Without one, no loop is offloaded. */
  final @Nullable Rule rule;

  /** Whether it may hold an array that is private state. */
  final boolean keepsState;

  /** Whether it may meet arrays that a promise has left on the device. */
  final boolean watchful;

  /** The innermost loop round the last call that was handed over. */
  @Nullable LoopPoint callingFrom;

  /** Of the call whose arguments are being looked at. */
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
  private @Nullable Map<String, @Nullable Object> variables;

  RegionFrame(
      WovenMethod method,
      @Nullable RegionFrame caller,
      boolean joins,
      @Nullable Rule inherited,
      @Nullable Handoff handoff) {
    this(method, caller, joins, inherited, handoff, true);
  }

  /** A frame that lasts for one entry of a loop, in a call that has no context. Nothing ends it. */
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
    Rule own = method.role().rule();
    this.rule = own != null ? own : inherited;
    this.keepsState = method.keepsState || (joins && caller != null && caller.keepsState);
    this.watchful = keepsState || (rule != null && method.environment.hasPromises);
    if (method.source.locks() && region.holding) {
      region.sync(site(), "the method is synchronized");
    }
    if (!keepsData && region.holding) {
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

  boolean isJoined() {
    return caller != null && caller.region == region;
  }

  /** Whether guards have anything to do. */
  boolean isBusy() {
    return watchful || region.busy;
  }

  /** Whether an array that the frame can reach may be on the device. */
  boolean seesDevice() {
    return watchful || region.holding;
  }

  /** Of the method's first line. */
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

  /** Unguarded code may get hold of a value from now on. */
  void escape(@Nullable Object value, String site) {
    if (value != null && ArrayShapes.canReside(value)) {
      region.escape(value);
      if (keepsState) {
        method.environment.privateArrays.escape(region.scope(), value, site);
      }
    }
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
    if (method.environment.isClosed() || !method.environment.mayWork()) {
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
        scope.undeclare(mark);
      }
      region.refresh();
    }
    for (RegionFrame at = this; at != null && exit != Gate.DECLINED; at = at.caller) {
      if (at.method.maySleep && at.method.entry != null) {
        at.method.entry.launched();
      }
    }
    boolean keeps = keepsData && (!seesDevice() || method.environment.trustsJdk());
    if (exit == Gate.VERIFY || !keeps) {
      // The verifier has settled the promised arrays, and needs their copies to compare with.
      region.releaseAll(watchful && (exit != Gate.VERIFY || !keeps), site);
    }
    return exit;
  }

  void leave(String site) {
    if (region.busy) {
      region.discardDead(this);
    }
    if (!isJoined()) {
      region.close(site);
    } else if (method.publishes()) {
      region.sync(site, "its end makes its stores visible to other threads");
    }
  }

  /** An exception may have kept the last callee from picking up its note. */
  void withdrawHandoff() {
    if (handoff != null) {
      handoff.withdraw(this);
    }
  }
}
