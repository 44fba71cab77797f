package dev.updraft.weaving.hooks;

import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weaving.classes.LambdaClasses;
import dev.updraft.weaving.gate.LoopSite;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One woven version of a method, and the points in its code, which the code names by position. */
public final class WovenMethod {
  final WeavingEnvironment environment;
  final Source source;
  final String site;
  final String start;
  final HookPoint[] points;
  final boolean keepsState;
  final boolean hasLifetimes;
  final boolean mayBackOff;
  final boolean isLambdaBody;

  /** The number of woven loops. Their points come first in {@link #points}. */
  final int loops;

  /** The number of local slots in the original method. */
  final int slots;

  /** The entry is set before the code can run. */
  @Nullable MethodEntry entry;

  /** Set once a long stream is known to call the method for each element. */
  @Nullable CallTimes elementTimes;

  /** Whether a loop has been offloaded during one of its calls. */
  boolean hasLaunched;

  private final Role role;
  private final boolean guarded;
  private volatile @Nullable Class<?> owner;
  private volatile SoftReference<@Nullable MethodFlow> flow = new SoftReference<>(null);
  private boolean publishes;
  private boolean ownerInitialised;

  /**
   * The method before weaving.
   *
   * @param owner the binary name of its class
   * @param checksum the checksum of its class file
   * @param publishes whether its end makes its stores visible to other threads
   */
  public record Source(
      WeakReference<ClassLoader> loader,
      String owner,
      String name,
      String descriptor,
      int firstLine,
      int checksum,
      boolean locks,
      boolean publishes,
      Supplier<MethodFlow> flow) {

    /** The name that the log gives to a line of the method. */
    public String site(int line) {
      return owner + "#" + name + (line > 0 ? ":" + line : "");
    }
  }

  /** A method that is not {@code guarded} has gates only, and no data stays beyond a launch. */
  public WovenMethod(
      WeavingEnvironment environment,
      Source source,
      Role role,
      boolean guarded,
      List<HookPoint> points,
      int slots) {
    this.slots = slots;
    this.environment = environment;
    this.source = source;
    this.site = source.site(0);
    this.start = source.site(source.firstLine());
    this.isLambdaBody = LambdaClasses.isLambdaBody(source.name());
    this.role = role;
    this.guarded = guarded;
    this.points = points.toArray(new HookPoint[0]);

    int count = 0;
    while (count < this.points.length && this.points[count] instanceof LoopPoint) {
      count++;
    }
    this.loops = count;
    this.hasLifetimes = environment.mayHoldData && !role.data().isEmpty();
    this.keepsState = environment.mayHoldData && role.keepsPrivateState();
    // Without its guards a method could miss what a promise has left on the device.
    boolean reachesPromisedData =
        keepsState || hasLifetimes || (environment.hasPromises && role.rule() != null);
    this.mayBackOff =
        role.opensRegion()
            && environment.config.when() != Config.When.ALWAYS
            && !reachesPromisedData;
    if (role.isOverride()) {
      environment.addOverride(source.owner(), source.name());
    }
  }

  Role role() {
    return role;
  }

  boolean guarded() {
    return guarded;
  }

  /** Whether a call that got no region probably comes from an entry that is not being watched. */
  boolean isPassedOver() {
    return (isLambdaBody || loops == 0)
        && !role.named()
        && !environment.needsEveryGuard()
        && environment.offloader.passesOverStreams();
  }

  Class<?> owner() {
    if (owner == null) {
      link();
    }
    return Objects.requireNonNull(owner);
  }

  LoopPoint loop(int number) {
    return (LoopPoint) points[number];
  }

  /** Whether its end makes its stores visible to other threads. */
  boolean publishes() {
    return publishes;
  }

  /**
   * False while another thread runs the initialiser of its class. A use of the class's own static
   * members would then wait for that thread, and those have no guards.
   */
  boolean isOwnerInitialised() {
    if (!ownerInitialised) {
      ownerInitialised = environment.classes.fullyInitialised(owner());
    }
    return ownerInitialised || (environment.mayWork() && environment.classes.initialised(owner()));
  }

  /**
   * The method's control-flow graph. It is large, so it is held softly and rebuilt if it has been
   * collected.
   */
  MethodFlow flow() {
    MethodFlow known = flow.get();
    if (known == null) {
      known = source.flow().get();
      flow = new SoftReference<>(known);
    }
    return known;
  }

  /** What the compiler needs of the loop with an index in {@link #flow}. */
  LoopSite describeLoop(String name, int index) {
    MethodFlow known = flow();
    NaturalLoop loop = known.loops().get(index);
    Rule rule = role.rule();
    // In a lambda's body a loop can be named by its line only.
    boolean marked = rule != null && (role.named() || rule.loopAt(loop.line(), -1).isPresent());
    return new LoopSite(
        name, known, loop, LoopBoundary.of(known, loop).orElseThrow(), owner(), marked, false);
  }

  /**
   * Finds the method's class. The method is running, so its loader knows the class and runs no code
   * to find it.
   */
  void link() {
    try {
      Class<?> type = Class.forName(source.owner(), false, source.loader().get());
      environment.pin(type, this);
      environment.initialiseRuntime();
      publishes =
          source.publishes()
              || (environment.mayHoldData
                  && source.name().equals("<init>")
                  && environment.callees.hasFinalizer(type));
      owner = type;
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Whether it creates a lambda that has been the body of a stream's loop. */
  public boolean makesLoopBody() {
    return Arrays.stream(points)
        .anyMatch(point -> point instanceof LambdaPoint lambda && !lambda.gates.isEmpty());
  }
}
