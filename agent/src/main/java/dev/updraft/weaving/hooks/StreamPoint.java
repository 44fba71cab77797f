package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.hooks.RegionLambdas.Origin;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * A loop that the program leaves to the JDK: {@code forEach} on a range, or {@code setAll}. Its
 * gate belongs to a template loop that calls the same function. If the gate runs that loop, the
 * JDK's call is left with nothing to do.
 */
public final class StreamPoint extends HookPoint {
  /**
   * A stream loop has no threshold that a timer could lower, so its back-off ends after this many
   * skipped entries.
   */
  private static final int RECONSIDERED_AFTER = 1 << 10;

  private final String name;
  private final @Nullable LoopPoint loop;
  private final StreamGates ownGates;
  private boolean inspected;
  private int skipped;

  /** The call must be one that {@link #isStreamLoop} accepts. */
  public StreamPoint(String site, MethodInsnNode call, @Nullable LoopPoint loop) {
    super(site);
    this.name = call.name;
    this.loop = loop;
    this.ownGates = new StreamGates(site);
  }

  public static boolean isStreamLoop(MethodInsnNode call) {
    return call.owner.equals("java/util/stream/IntStream")
        ? call.name.equals("forEach") || call.name.equals("forEachOrdered")
        : call.owner.equals("java/util/Arrays")
            && (call.name.equals("setAll") || call.name.equals("parallelSetAll"))
            && !call.desc.contains("[L");
  }

  void forEach(RegionFrame frame, @Nullable Object stream, @Nullable Object action) {
    frame.afterCall = null;
    WeavingEnvironment environment = frame.method.environment;
    RangeStream range =
        mayInspect(environment)
            ? RangeStream.of(stream, environment.classes.trustedLookup())
            : null;
    if (range != null && action != null) {
      LiveValues values = StreamTemplates.forEachValues(range.from(), range.to(), action);
      boolean inAnyOrder = range.isParallel() && name.equals("forEach");
      if (run(frame, action, values, (long) range.to() - range.from(), inAnyOrder)) {
        range.drain();
        return;
      }
      // The gate may have run the first iterations.
      range.skipTo((int) values.bits(StreamTemplates.COUNTER));
    }
    frame.region.sync(site, CallPoint.cannotBeSeenInto("java.util.stream.IntStream#" + name));
  }

  /** Offers the loop to its gate, and returns whether all elements have been set. */
  boolean setAll(RegionFrame frame, @Nullable Object array, @Nullable Object generator) {
    frame.afterCall = null;
    if (array != null && generator != null && mayInspect(frame.method.environment)) {
      LiveValues values = StreamTemplates.setAllValues(array, generator);
      if (run(frame, generator, values, Array.getLength(array), name.equals("parallelSetAll"))) {
        return true;
      }
      frame.resumeFrom = (int) values.bits(StreamTemplates.COUNTER);
    }
    frame.escape(array, site);
    frame.region.sync(site, CallPoint.cannotBeSeenInto("java.util.Arrays#" + name));
    return false;
  }

  /**
   * Whether the stream may be inspected. The first inspection initialises classes, so it needs
   * enough stack.
   */
  private boolean mayInspect(WeavingEnvironment environment) {
    inspected = inspected || environment.mayWork();
    return inspected;
  }

  private boolean run(
      RegionFrame frame, Object function, LiveValues values, long span, boolean inAnyOrder) {
    WeavingEnvironment environment = frame.method.environment;
    Origin origin = environment.lambdas.originOf(function);
    Rule rule = frame.rule == null && origin != null ? origin.rule() : frame.rule;
    if (rule == null) {
      return false;
    }
    StreamGates gates = origin == null ? ownGates : origin.gates();
    Gate gate =
        gates.gate(
            environment,
            StreamTemplates.choose(values),
            inAnyOrder,
            () -> isFlat(frame, function, values));
    if (gate != null && gate.isBackedOff() && ++skipped % RECONSIDERED_AFTER == 0) {
      gate.reconsider();
    }
    if (gate == null || !gate.wants(span, frame.seesDevice())) {
      return false;
    }
    LoopPoint.markActive(frame, loop);
    LoopEntry entry = new LoopEntry(frame.region.run(), false, LoopPoint.isInAnalysis(frame, loop));
    entry.visit(span);
    int exit =
        !gate.observe(entry) ? Gate.DECLINED : frame.launch(gate, entry, values, rule, gates.site);
    if (exit == Gate.VERIFY) {
      frame.afterCall = nothing -> gate.verified(entry, 0, values);
    } else if (exit == Gate.DECLINED && entry.attachment() != null) {
      frame.afterCall = nothing -> gate.ended(entry);
    }
    return exit >= 0;
  }

  private static boolean isFlat(RegionFrame frame, Object function, LiveValues values) {
    WeavingEnvironment environment = frame.method.environment;
    return !environment.offloadsAlways()
        && !environment
            .callees
            .target(StreamTemplates.class, StreamTemplates.callOf(values), function.getClass())
            .mayReachLoop(environment);
  }
}
