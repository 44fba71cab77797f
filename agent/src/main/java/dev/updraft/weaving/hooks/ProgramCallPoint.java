package dev.updraft.weaving.hooks;

import dev.updraft.ir.Refusal;
import dev.updraft.weaving.classes.MethodCode;
import dev.updraft.weaving.hooks.Handoff.Mode;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/**
 * A call that may run the program's own code. The region is handed to a callee that may offload a
 * loop, or for which resident data would otherwise have to be downloaded.
 */
public final class ProgramCallPoint extends CallPoint {
  /**
   * A callee that makes unknown calls of its own is woven only after it has forced this many
   * downloads.
   */
  private static final int SYNCS_BEFORE_WEAVING = 3;

  /** What the callee of the current call can do with its arguments. */
  enum Reach {
    JOINED,
    HARMLESS,

    /** It is harmless if they are strings and numbers. */
    HARMLESS_IF_INERT,
    UNKNOWN
  }

  private final CallResolver.Call call;
  private final @Nullable LoopPoint loop;
  private final boolean mayBeMarked;
  private final boolean beforeSuper;
  private final boolean passesLambda;
  private final @Nullable PlainCalls plain;
  private final String why;
  private final SyncLosses losses = new SyncLosses();

  // Weak, because a receiver's class may come from a loader that is to be unloaded.
  private WeakReference<@Nullable CallTarget> last = new WeakReference<>(null);
  private int syncs;
  private boolean isLeftAlone;

  /**
   * A call in the code of a woven method.
   *
   * @param loop the innermost one that the call is in
   * @param beforeSuper whether it is in the part of a constructor that no handler can cover
   */
  public ProgramCallPoint(
      String site,
      CallResolver.Call call,
      @Nullable LoopPoint loop,
      boolean mayBeMarked,
      boolean beforeSuper,
      boolean passesLambda) {
    super(site);
    this.call = call;
    this.loop = loop;
    this.mayBeMarked = mayBeMarked;
    this.beforeSuper = beforeSuper;
    this.passesLambda = passesLambda;
    this.plain = PlainCalls.of(call);
    this.why = cannotBeSeenInto(call.toString());
  }

  /**
   * Lets a caller's inner loop keep data on the device from its first entry. Without that, each
   * call of a marked method would be a region of its own until the outer loop had been timed.
   */
  void start(WovenMethod method) {
    if (loop != null && mayBeMarked && method.role().rule() == null && method.guarded()) {
      loop.switchOnOuterLoops();
    }
  }

  boolean mayPassArray() {
    for (Type argument : Type.getArgumentTypes(call.descriptor())) {
      if (Bytecodes.mayBeArrayOfNumbers(argument)) {
        return true;
      }
    }
    return false;
  }

  @Override
  boolean isHarmless(WovenMethod method) {
    WeavingEnvironment environment = method.environment;
    CallTarget target = last.get();
    return target != null
        && target.isCurrent(environment)
        && !target.dependsOnReceiver
        && target.isHarmless(environment);
  }

  @Override
  void call(RegionFrame frame, @Nullable Object classOrView) {
    Object view = classOrView instanceof Class ? null : classOrView;
    Class<?> receiver = view == null ? (Class<?>) classOrView : view.getClass();
    frame.callee = Reach.UNKNOWN;
    boolean leadsNowhere = (frame.rule == null && !mayBeMarked) || (loop != null && loop.isIdle());
    if (leadsNowhere && !frame.seesDevice()) {
      return;
    }
    if (receiver == null && call.isVirtual()) {
      return;
    }
    WeavingEnvironment environment = frame.method.environment;
    if (needsNoFollowing(frame)) {
      return;
    }
    Class<?> answering =
        view != null && plain == PlainCalls.ACCESSOR
            ? ReadOnlyViews.classBehind(view, environment)
            : receiver;
    Reach known = plain == null || answering == null ? null : plain.reachOn(answering);
    if (known != null) {
      frame.callee = known;
      return;
    }
    CallTarget target = target(frame, receiver);
    if (target == null) {
      frame.beforeUnguardedCode(site, why);
      return;
    }
    if (!frame.isBusy() && isTooShortToFollow(frame, target)) {
      return;
    }
    boolean worthResolving =
        frame.seesDevice()
            || target.woven(environment) != null
            || (loop == null ? frame.isWorthWeavingCallees() : loop.isWorthWeavingCallees());
    boolean mayReachLoop =
        mayBeMarked || (frame.rule != null && worthResolving && target.mayReachLoop(environment));
    if (!mayReachLoop && !frame.seesDevice()) {
      return;
    }
    // A private array stays private only if the accessor that returns it has joined.
    boolean joinsAnyway = frame.keepsState && target.woven(environment) != null;
    if (!mayReachLoop && !joinsAnyway && target.isHarmless(environment)) {
      frame.callee = Reach.HARMLESS;
      return;
    }
    // Once an accessor has joined a region, the JIT compiles the loops that call it less well. For
    // a long host loop it is cheaper to download the data.
    if (!mayReachLoop
        && !frame.seesPromisedData
        && loop != null
        && loop.isTooLongForGuards(frame.region)) {
      frame.beforeUnguardedCode(site, HostLoop.ON_THE_HOST);
      return;
    }
    MethodEntry callee = callee(frame, target);
    if (callee == null || callee.linked() == null) {
      syncs += frame.region.hasDeviceData && syncs < SYNCS_BEFORE_WEAVING ? 1 : 0;
      frame.beforeUnguardedCode(site, why);
    } else {
      handOver(frame, target, callee);
    }
  }

  @Override
  void argument(RegionFrame frame, @Nullable Object value) {
    if (frame.callee == Reach.HARMLESS_IF_INERT && !JdkCalls.isInert(value)) {
      frame.beforeUnguardedCode(site, why);
    }
    if (frame.callee != Reach.JOINED && value != null && ArrayShapes.canReside(value)) {
      frame.escape(value, site);
      if (frame.callee == Reach.UNKNOWN) {
        frame.beforeUnguardedCode(site, why);
      }
    }
  }

  /**
   * Whether the call need not be followed. Under a pattern for whole packages, a callee with
   * numeric loops is marked and woven already, so following the call would only help to keep data
   * on a device.
   */
  private boolean needsNoFollowing(RegionFrame frame) {
    WeavingEnvironment environment = frame.method.environment;
    return mayBeMarked
        && frame.rule != null
        && frame.rule.method().isBulk()
        && !frame.seesDevice()
        && !environment.offloadsAlways()
        && !environment.tracksNewArrays();
  }

  void restoreCallee(WeavingEnvironment environment) {
    CallTarget target = last.get();
    if (target != null) {
      target.restore(environment, target.woven(environment));
    }
  }

  private boolean isTooShortToFollow(RegionFrame frame, CallTarget target) {
    WeavingEnvironment environment = frame.method.environment;
    MethodEntry woven = target.woven(environment);
    return woven == null
        ? target.staysRestored(environment)
        : EnclosingLoops.exist(frame, loop) && target.isTooShort(environment, woven);
  }

  private @Nullable MethodEntry callee(RegionFrame frame, CallTarget target) {
    WeavingEnvironment environment = frame.method.environment;
    MethodEntry woven = target.woven(environment);
    if (woven != null) {
      return woven;
    }
    if (frame.rule != null && target.mayReachLoop(environment)) {
      if (passesLambda && !environment.offloader.repaysWeavingForLambda()) {
        leaveAlone(environment);
        return null;
      }
      return target.weave(environment, true, () -> otherCallees(frame));
    }
    // Under a promise a frame has guards before there is any device, but its callees need none yet.
    if (frame.region.hasDeviceData) {
      losses.add(frame.region.scope().heldBytes(), System.nanoTime());
    }
    boolean worthIt =
        frame.seesDevice()
            && (losses.repayWeaving()
                || (loop != null && loop.isInnermost())
                || frame.seesPromisedData
                || environment.offloadsAlways())
            && environment.offloader.expectsDevice()
            && (syncs >= SYNCS_BEFORE_WEAVING || target.isTransparent(environment));
    return worthIt ? target.weave(environment, false, List::of) : null;
  }

  private void leaveAlone(WeavingEnvironment environment) {
    if (!isLeftAlone && environment.mayWork()) {
      isLeftAlone = true;
      environment.log.refuse(
          site,
          Refusal.NOT_PROFITABLE,
          "two cores seldom repay the weaving of "
              + call
              + ", which is given a lambda; set backend: threads");
    }
  }

  /**
   * The methods of the same class that this frame and its callers will probably want woven for
   * their loops. Each rewriting of a class costs its compiled code, so they are woven together.
   */
  private List<MethodCode> otherCallees(RegionFrame frame) {
    CallResolver callees = frame.method.environment.callees;
    List<MethodCode> others = new ArrayList<>();
    for (RegionFrame at = frame; at != null && at.rule != null; at = at.caller) {
      LoopPoint around = at == frame ? loop : at.callingFrom;
      for (HookPoint point : at.method.points) {
        if (point instanceof ProgramCallPoint other
            && other.call.owner().equals(call.owner())
            && (other.loop == null
                || other.loop == around
                || (at != frame && other.loop.parent() == null))) {
          callees
              .declared(at.method.owner(), other.call)
              .filter(code -> code.hasBody() && callees.summary(code).mayReachLoop())
              .ifPresent(others::add);
        }
      }
    }
    return others;
  }

  private void handOver(RegionFrame frame, CallTarget target, MethodEntry callee) {
    Mode mode = Mode.JOIN;
    if (target.mayRunInitialiser(frame.method.environment)) {
      mode = Mode.INHERIT_AFTER_INITIALISER;
      frame.beforeUnguardedCode(
          site, "the initialiser of " + call.owner().replace('/', '.') + " runs");
    } else if (!callee.guarded || !frame.keepsData || (beforeSuper && !frame.isJoined())) {
      mode = Mode.INHERIT;
      frame.region.sync(site, why);
    } else {
      frame.callee = Reach.JOINED;
    }
    frame.callingFrom = loop;
    frame.handoff().offer(callee, frame, mode);
  }

  /** Returns the call's target, or null if it is not cached and cannot be resolved now. */
  private @Nullable CallTarget target(RegionFrame frame, @Nullable Class<?> type) {
    WeavingEnvironment environment = frame.method.environment;

    CallTarget target = last.get();
    if (target == null || target.receiver != type || !target.isCurrent(environment)) {
      target = environment.callees.knownTarget(frame.method.owner(), call, type);
      if (target == null && CallTarget.mayDiscover(environment)) {
        long start = System.nanoTime();
        target = environment.callees.target(frame.method.owner(), call, type);
        environment.discovery.chargeSince(start);
      }
      last = new WeakReference<>(target);
    }
    return target;
  }
}
