package dev.updraft.region;

import dev.updraft.config.Rule;
import dev.updraft.region.Lambdas.Origin;
import dev.updraft.weave.Gate;
import dev.updraft.weave.LiveValues;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * A loop that the program leaves to the JDK: {@code forEach} on a range, or {@code setAll}. Its
 * gate stands before a template loop that calls the same function. If the gate takes it, the JDK's
 * call is left with nothing to do.
 */
public final class StreamPoint extends Point {
  private final String name;
  private final @Nullable LoopPoint loop;
  private final StreamGates ownGates;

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

  void forEach(Activation frame, @Nullable Object stream, @Nullable Object action) {
    frame.afterCall = null;
    RangeStream range = RangeStream.of(stream, frame.method.environment.classes.trustedLookup());
    if (range != null && action != null) {
      LiveValues values = Templates.forEachValues(range.from(), range.to(), action);
      boolean inAnyOrder = range.isParallel() && name.equals("forEach");
      long span = (long) range.to() - range.from();
      if (run(frame, action, values, span, inAnyOrder)) {
        range.drain();
        return;
      }
    }
    frame.region.sync(site, CallPoint.cannotBeSeenInto("java.util.stream.IntStream#" + name));
  }

  /** Whether the elements have been set. */
  boolean setAll(Activation frame, @Nullable Object array, @Nullable Object generator) {
    frame.afterCall = null;
    if (array != null && generator != null) {
      LiveValues values = Templates.setAllValues(array, generator);
      if (run(frame, generator, values, Array.getLength(array), name.equals("parallelSetAll"))) {
        return true;
      }
    }
    frame.escape(array, site);
    frame.region.sync(site, CallPoint.cannotBeSeenInto("java.util.Arrays#" + name));
    return false;
  }

  private boolean run(
      Activation frame, Object function, LiveValues values, long span, boolean inAnyOrder) {
    Environment environment = frame.method.environment;
    Origin origin = environment.lambdas.originOf(function);
    Rule rule = frame.rule == null && origin != null ? origin.rule() : frame.rule;
    if (rule == null) {
      return false;
    }
    StreamGates gates = origin == null ? ownGates : origin.gates();
    Gate gate = gates.gate(environment, Templates.choose(values), inAnyOrder);
    if (gate == null || !gate.wants(span)) {
      return false;
    }
    LoopPoint.rouse(frame, loop);
    int exit = frame.launch(gate, values, rule, gates.site);
    // The JDK's loop cannot be stopped after one iteration. Asking again lets the gate say why.
    while (exit == Gate.AFTER_ONE) {
      exit = frame.launch(gate, values, rule, gates.site);
    }
    if (exit == Gate.VERIFY) {
      frame.afterCall = nothing -> gate.left(0, values);
    }
    return exit >= 0;
  }
}
