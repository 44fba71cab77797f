package dev.updraft.region;

import dev.updraft.config.Config;
import dev.updraft.flow.MethodFlow;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One woven version of a method, and the points in its code, which the code names by position. */
public final class WovenMethod {
  final Environment environment;
  final Source source;
  final String site;
  final String start;
  final Point[] points;
  final boolean keepsState;
  final boolean hasLifetimes;
  final boolean maySleep;
  final long[] quietSpans;

  /** Set before the code can run. */
  @Nullable MethodEntry entry;

  private final Role role;
  private final boolean guarded;
  private volatile @Nullable Class<?> owner;
  private volatile @Nullable MethodFlow flow;

  /**
   * The method before weaving.
   *
   * @param owner the binary name of its class
   * @param publishes whether its end makes its stores visible to other threads
   */
  public record Source(
      WeakReference<ClassLoader> loader,
      String owner,
      String name,
      String descriptor,
      int firstLine,
      boolean locks,
      boolean publishes,
      Supplier<MethodFlow> flow) {

    /** As the log names a place in it. */
    public String site(int line) {
      return owner + "#" + name + (line > 0 ? ":" + line : "");
    }
  }

  /** A method that is not {@code guarded} has gates only, and no data stays beyond a launch. */
  public WovenMethod(
      Environment environment, Source source, Role role, boolean guarded, List<Point> points) {
    this.environment = environment;
    this.source = source;
    this.site = source.site(0);
    this.start = source.site(source.firstLine());
    this.role = role;
    this.guarded = guarded;
    this.points = points.toArray(new Point[0]);
    boolean always = environment.config.when() == Config.When.ALWAYS;
    int loops = 0;
    while (loops < this.points.length && this.points[loops] instanceof LoopPoint) {
      loops++;
    }
    this.quietSpans = new long[loops];
    Arrays.fill(quietSpans, always ? Long.MAX_VALUE : 0);
    this.hasLifetimes = environment.mayHoldData && !role.data().isEmpty();
    this.keepsState = environment.mayHoldData && role.keepsPrivateState();
    // Without its guards a method could miss what a promise has left on the device.
    boolean watches =
        keepsState || hasLifetimes || (environment.hasPromises && role.rule() != null);
    this.maySleep = role.opensRegion() && !always && !watches;
  }

  Role role() {
    return role;
  }

  boolean guarded() {
    return guarded;
  }

  Class<?> owner() {
    if (owner == null) {
      link();
    }
    return Objects.requireNonNull(owner);
  }

  MethodFlow flow() {
    MethodFlow known = flow;
    if (known == null) {
      known = source.flow().get();
      flow = known;
    }
    return known;
  }

  /** The method is running, so its loader knows the class and runs no code to find it. */
  void link() {
    try {
      Class<?> type = Class.forName(source.owner(), false, source.loader().get());
      environment.pin(type, this);
      owner = type;
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
