package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.support.StackHeadroom;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.NestState;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The run-time state of a woven loop. It passes entries to the loop's gate, and decides for how
 * long an entry that stays on the host keeps its context: while the gate wants another visit, while
 * an inner loop may be offloaded, and while its guards have work to do.
 */
public final class LoopPoint extends HookPoint {

  /**
   * A loop that keeps its guards checks at this interval of iterations whether it still needs them.
   */
  private static final int GUARDED_INTERVAL = 64;

  final LoopThresholds thresholds;
  private final int number;
  private final @Nullable LoopPoint parent;
  private final LoopForm form;
  private final HostLoop host;
  private final InnerGates inner;

  // Threads race on these. Any value is safe, and all but the gate settle after a warm-up.
  private volatile @Nullable Gate gate;
  private long lastSpan;

  private boolean offloads;

  /** Through a visit, the small arrays that the method has made would escape for the JIT. */
  private final BranchSwitch smallArrays;

  /** The nest's copy would lengthen each compile, and change its choice of registers. */
  private final BranchSwitch copy;

  /** {@code number} is its place among the method's points. */
  public LoopPoint(String site, int number, @Nullable LoopPoint parent, LoopForm form) {
    super(site);
    this.number = number;
    this.parent = parent;
    this.form = form;
    this.inner = new InnerGates(form.weight());
    this.thresholds = new LoopThresholds(inner);
    this.smallArrays = new BranchSwitch(!form.arguments().standIns().isEmpty());
    this.copy = new BranchSwitch(form.isClosedNest());
    this.host = new HostLoop(site, form.index(), parent == null ? null : parent.host);
  }

  /** The loop holds an instruction that may end residency. */
  public void add(HookPoint point) {
    for (LoopPoint loop = this; loop != null; loop = loop.parent) {
      loop.host.add(point);
    }
  }

  /** The loop holds a gate, or a call that may lead to one. */
  public void markContainsGate() {
    for (LoopPoint loop = this; loop != null; loop = loop.parent) {
      loop.inner.markContainsGate();
    }
  }

  /** Records that the loop may let an array escape. */
  public void markMayEscape() {
    for (LoopPoint loop = this; loop != null; loop = loop.parent) {
      loop.host.markMayEscape();
    }
  }

  /** Gives the loop its first thresholds. */
  void start(WovenMethod method, int slot) {
    smallArrays.start(slot + Thresholds.SMALL_ARRAYS);
    copy.start(slot + Thresholds.COPY);
    smallArrays.turnOnIf(method.environment.offloadsAlways());
    inner.start(method.environment.offloadsAlways(), method.environment.offloader);
    Thresholds.setSwitch(slot, parent == null ? RegionSwitches.ALWAYS_ON : parent.inner.callSite());
    if (parent != null
        && method.environment.offloader.hasPaidBefore(site, method.source.checksum())) {
      switchOnOuterLoops();
    }
    thresholds.start(
        slot, form.hasGate() ? method.environment.offloader.leastSpan(form.weight()) : Gate.NEVER);
  }

  void switchOnOuterLoops() {
    for (LoopPoint loop = parent; loop != null; loop = loop.parent) {
      loop.inner.switchOn();
    }
  }

  /**
   * Whether the loop has never led to an offload, and is so long that its guards would cost more
   * than downloading everything.
   */
  boolean isTooLongForGuards(Region region) {
    return !offloads
        && lastSpan != Gate.UNKNOWN_SPAN
        && HostLoop.isTooLongForGuards(lastSpan, region);
  }

  boolean mayEndEarly() {
    return form.mayEndEarly();
  }

  boolean isInnermost() {
    return host.isInnermost();
  }

  boolean isIdle() {
    return inner.isIdle();
  }

  boolean isWorthWeavingCallees() {
    return inner.isWorthWeavingCallees();
  }

  /** Starts an entry. Returns the frame if the loop is to run in a context, and else null. */
  @Nullable RegionFrame open(WovenMethod method, @Nullable RegionFrame outer, long span) {
    boolean hasDeviceData = outer != null && outer.seesDevice();
    if (hasDeviceData) {
      lastSpan = span;
    }
    if ((thresholds.isCovered() && (outer == null || !outer.isBusy()))
        || (outer == null && method.isPassedOver())) {
      return null;
    }
    // A loop that no marked method has called yet gets no gate.
    RegionFrame frame = outer == null && gate == null ? frameOfItsOwn(method, span) : outer;
    boolean wanted =
        (frame == null ? gate != null : frame.rule != null)
            && isWanted(method, span, hasDeviceData);
    if (frame == null && (wanted || (gate != null && inner.needsTiming()))) {
      frame = frameOfItsOwn(method, span);
    }
    if (frame == null) {
      return null;
    }
    // A lambda is usually called in a loop that cannot be seen from here, such as a stream's.
    inner.enter(span, !EnclosingLoops.exist(frame, parent) && !method.isLambdaBody);
    if (wanted) {
      offloads = true;
      EnclosingLoops.markActive(frame, parent);
    } else if (!frame.isBusy() && !inner.mayReachGate()) {
      if (inner.isIdle()) {
        thresholds.publishAndTime(method.environment.timer);
      }
      return null;
    }
    RunningLoop running = runningIn(frame);
    running.start(span);
    running.visitsGate = wanted;
    running.entry =
        wanted ? EnclosingLoops.newEntry(frame, parent, form.polls(), outer != null) : null;
    boolean visits = wanted || !inner.mayReachGate() || host.mayFollowCalls(frame);
    running.countdown = visits ? 0 : Long.MAX_VALUE;
    return frame;
  }

  /** Counts an iteration that is about to start, and says whether a visit comes first. */
  boolean isDue(RegionFrame frame) {
    RunningLoop running = runningIn(frame);
    running.iterations++;
    frame.region.guardedIterations++;
    boolean watchesInnerLoops = inner.mayReachGate() && countForInnerLoops(running);
    return (!watchesInnerLoops && running.countdown > Long.MAX_VALUE / 2)
        || running.countdown-- <= 0;
  }

  private boolean countForInnerLoops(RunningLoop running) {
    NestState state = state(running);
    return state != NestState.PLANNED && inner.countIteration(running, state);
  }

  /** Lets the gate time the loop, and finds out what the rest of the visit needs. */
  Visit startVisit(RegionFrame frame, long span) {
    RunningLoop running = runningIn(frame);
    LoopEntry entry = running.entry;
    boolean attempts = false;
    if (entry != null && running.visitsGate) {
      entry.visit(entry.revisitAfter() > 0 ? span : running.span);
      attempts = Objects.requireNonNull(gate).observe(entry);
    }
    smallArrays.turnOnIf(frame.seesDevice());
    Visit visit = running.visit.start(attempts, attempts || frame.isBusy(), smallArrays.isOn());
    if (entry != null) {
      entry.setHasStandIns(visit.hasStandIns());
    }
    return visit;
  }

  /** A visit for the outs of a verified loop. */
  Visit startOuts(RegionFrame frame) {
    return newVisit(runningIn(frame));
  }

  Visit newVisit(RunningLoop running) {
    return new Visit(running, form.arguments());
  }

  /** Carries out {@link LoopHooks#visit}. */
  int visit(Visit visit) {
    int next = decide(visit);
    visit.keepsContext = next != LoopHooks.ORIGINAL;
    if (next == Gate.VERIFY) {
      // The gate keeps these values to compare with.
      visit.loop.visit = newVisit(visit.loop);
    } else if (next < 0) {
      visit.clear();
    }
    return next;
  }

  /** Carries out {@link LoopHooks#leadsToCopy}. */
  boolean leadsToCopy(Visit visit) {
    LoopEntry entry = visit.loop.entry;
    boolean leads = !visit.keepsContext && entry != null && entry.hasLongRest() && inner.isOff();
    copy.turnOnIf(leads && StackHeadroom.isAmple());
    return leads;
  }

  private int decide(Visit visit) {
    RunningLoop running = visit.loop;
    RegionFrame frame = running.frame;
    LoopEntry entry = running.entry;
    if (entry != null && running.visitsGate) {
      int exit =
          !visit.attempts
              ? Gate.DECLINED
              : frame.launch(
                  Objects.requireNonNull(gate),
                  entry,
                  visit.values,
                  Objects.requireNonNull(frame.rule),
                  site);
      thresholds.publishAndTime(frame.method.environment.timer);
      smallArrays.turnOnIf(entry.wantsRealValues());
      if (exit >= 0) {
        running.entry = null;
      }
      if (exit != Gate.DECLINED) {
        return exit;
      }
      running.visitsGate = form.polls() && entry.revisitAfter() > 0 && !isLeftAlone(entry);
      if (running.visitsGate) {
        running.countdown = entry.revisitAfter() - 1;
        return LoopHooks.POLLING;
      }
    }
    // A loop that does not poll has no guards either, so it must go on to have its arrays released.
    boolean watches = form.polls() && inner.mayReachGate() && state(running) != NestState.PLANNED;
    if (watches && isLeftAlone(entry)) {
      inner.skip(running.iterationsLeft());
    } else if (watches && !host.followsCalls(frame, visit.values)) {
      running.countdown = Long.MAX_VALUE;
      return LoopHooks.POLLING;
    }
    if (inner.isIdle()) {
      thresholds.publishAndTime(frame.method.environment.timer);
    }
    if (frame.isBusy()
        && frame.method.guarded()
        && !host.prepare(frame, visit.values, running.span, form.polls())) {
      running.countdown = GUARDED_INTERVAL;
      return LoopHooks.POLLING;
    }
    // A loop with only one version would lose its context on ORIGINAL, and a gate that is timing it
    // would then not be told of its end.
    running.countdown = Long.MAX_VALUE / 2;
    boolean keepsPolling =
        entry != null
            && entry.attachment() != null
            && !form.hasOriginal()
            && !frame.isBusy()
            && Objects.requireNonNull(gate).awaitsEnd(entry);
    return keepsPolling ? LoopHooks.POLLING : LoopHooks.ORIGINAL;
  }

  /**
   * Whether the entry is watched no longer. One that is too short gains by that only in a copy of
   * its nest.
   */
  private boolean isLeftAlone(@Nullable LoopEntry entry) {
    return entry != null && (entry.isPassedOver() || (form.isClosedNest() && entry.isTooShort()));
  }

  /** The original loop has ended. */
  void close(RegionFrame frame) {
    RunningLoop running = runningIn(frame);
    LoopEntry entry = running.entry;
    running.visit.clear();
    running.entry = null;
    if (entry != null && entry.attachment() != null) {
      Objects.requireNonNull(gate).ended(entry);
      thresholds.publishAndTime(frame.method.environment.timer);
    }
  }

  /** The version that is being verified has ended. */
  void verified(Visit visit, int exit) {
    Objects.requireNonNull(gate)
        .verified(Objects.requireNonNull(visit.loop.entry), exit, visit.values);
  }

  @Nullable LoopPoint parent() {
    return parent;
  }

  RunningLoop runningIn(RegionFrame frame) {
    return frame.running(this, number);
  }

  /** A loop inside this one has a gate that wants its entries, so this one keeps its context. */
  void markActive() {
    boolean wasIdle = inner.isIdle();
    inner.markActive();
    offloads = true;
    if (wasIdle) {
      thresholds.publish();
    }
  }

  NestState state(RunningLoop running) {
    Gate known = gate;
    return known == null || running.entry == null ? NestState.OPEN : known.state();
  }

  boolean isPlanned() {
    Gate known = gate;
    return known != null && known.state() == NestState.PLANNED;
  }

  private boolean isWanted(WovenMethod method, long span, boolean hasDeviceData) {
    Gate known = gate;
    if (known == null
        && form.hasGate()
        && thresholds.deservesGate(span, hasDeviceData)
        && method.environment.mayWork()) {
      known = makeGate(method);
    }
    return known != null && known.wants(span, hasDeviceData);
  }

  /**
   * Makes a frame for an entry in a method that has no context. Returns null if no marked method is
   * on the stack.
   */
  private @Nullable RegionFrame frameOfItsOwn(WovenMethod method, long span) {
    WeavingEnvironment environment = method.environment;
    Rule rule = null;
    // Such a frame has no guards, so it would miss data that a promise has left on the device.
    if (!environment.hasPromises && !method.keepsState) {
      rule = method.role().isOverride() ? null : method.role().rule();
      rule = rule == null && method.entry != null ? method.entry.taskRule() : rule;
      if (rule == null
          && !environment.offloadsAlways()
          && !thresholds.affordsStackWalk(span, System.nanoTime(), environment.timer)) {
        return null;
      }
      rule = rule == null && environment.mayWork() ? environment.ruleOnStack() : rule;
    }
    if (rule == null) {
      thresholds.ignore(span, environment.timer);
      return null;
    }
    return RegionFrame.ofOneLoop(method, rule);
  }

  private synchronized @Nullable Gate makeGate(WovenMethod method) {
    if (gate == null) {
      gate =
          method.environment.gateFor(
              new LoopOutline(
                  site,
                  method.source.checksum(),
                  form.weight(),
                  LoopOutline.Form.BYTECODE,
                  () -> method.describeLoop(site, form.index())));
      thresholds.follow(gate);
    }
    return gate;
  }
}
