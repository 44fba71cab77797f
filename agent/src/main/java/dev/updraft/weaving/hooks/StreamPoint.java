package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.pipeline.PipelineShape;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.hooks.RegionLambdas.Origin;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * A loop that the program leaves to the JDK: the terminal operation of a stream, {@code setAll}, or
 * {@code forEach} on a list. Its gate belongs to a template loop that calls the same function. If
 * the gate runs that loop, the JDK's call is left with nothing to do.
 */
public final class StreamPoint extends HookPoint {
  /**
   * A stream loop has no threshold that a timer could lower, so its back-off ends after this many
   * skipped entries.
   */
  private static final int RECONSIDERED_AFTER = 1 << 10;

  /** In a shorter stream, the elements that are timed would be a large part of the work. */
  private static final int FEWEST_TIMED_ELEMENTS = 256;

  /** What has become of a loop that was offered to its gate. */
  enum Outcome {
    UNWANTED,
    DECLINED,
    RAN
  }

  private final String name;
  private final String why;
  private final PipelinePoint pipelines;
  private final @Nullable LoopPoint loop;
  private final StreamGates ownGates;
  private boolean inspected;
  private boolean timesElements;
  private int skipped;
  private @Nullable StreamCover cover;

  /** The call must be one that {@link #isStreamLoop} accepts. */
  public StreamPoint(String site, MethodInsnNode call, @Nullable LoopPoint loop) {
    super(site);
    this.name = call.name;
    this.why = CallPoint.cannotBeSeenInto(CallResolver.Call.of(call).toString());
    this.pipelines = new PipelinePoint(this, call);
    this.loop = loop;
    this.ownGates = new StreamGates(site);
  }

  public static boolean isStreamLoop(MethodInsnNode call) {
    return PipelinePoint.isTerminal(call)
        || isForEachOfList(call)
        || (call.owner.equals("java/util/Arrays")
            && (call.name.equals("setAll") || call.name.equals("parallelSetAll")));
  }

  /** Whether such a loop yields objects, which most programs do without computing much. */
  public static boolean collectsObjects(MethodInsnNode call) {
    return call.owner.equals("java/util/stream/Stream")
        ? ObjectTerminals.NAMES.contains(call.name)
        : call.owner.equals("java/util/Arrays") && call.desc.startsWith("([L");
  }

  public static boolean isForEachOfList(MethodInsnNode call) {
    return call.name.equals("forEach")
        && call.getOpcode() != Opcodes.INVOKESPECIAL
        && (call.owner.equals("java/util/List") || call.owner.equals("java/util/ArrayList"));
  }

  /** Comes before {@code forEach} on a list, and returns whether the gate has run the loop. */
  boolean forEach(RegionFrame frame, @Nullable Object list, @Nullable Object action) {
    frame.afterCall = null;
    if (list != null
        && list.getClass() == ArrayList.class
        && mayInspect(frame.method.environment)
        && pipelines.run(frame, ((ArrayList<?>) list).stream(), action, 0) != null) {
      return true;
    }
    frame.beforeUnguardedCode(site, why);
    return false;
  }

  /** Comes before a terminal operation, and returns the identity that it is to be given. */
  long terminal(
      RegionFrame frame, @Nullable Object stream, @Nullable Object function, long identity) {
    frame.afterCall = null;
    WeavingEnvironment environment = frame.method.environment;
    if (mayInspect(environment)) {
      RangeStream range =
          name.startsWith("forEach")
              ? RangeStream.of(stream, environment.classes.trustedLookup())
              : null;
      if (range == null) {
        LiveValues left = pipelines.run(frame, stream, function, identity);
        if (left != null) {
          return left.bits(PipelineShape.TOTAL);
        }
      } else if (function != null && ranRange(frame, range, function)) {
        return identity;
      }
    }
    frame.beforeUnguardedCode(site, why);
    return identity;
  }

  private boolean ranRange(RegionFrame frame, RangeStream range, Object action) {
    LiveValues values = StreamTemplates.forEachValues(range.from(), range.to(), action);
    boolean inAnyOrder = range.isParallel() && name.equals("forEach");
    if (run(frame, StreamLoop.of(values, action, (long) range.to() - range.from(), inAnyOrder))
        == Outcome.RAN) {
      range.drain();
      return true;
    }
    // The gate may have run the first iterations.
    range.skipTo((int) values.bits(StreamTemplates.COUNTER));
    return false;
  }

  /** Offers the loop to its gate, and returns whether all elements have been set. */
  boolean setAll(RegionFrame frame, @Nullable Object array, @Nullable Object generator) {
    frame.afterCall = null;
    if (array != null && generator != null && mayInspect(frame.method.environment)) {
      LiveValues values = StreamTemplates.setAllValues(array, generator);
      if (run(
              frame,
              StreamLoop.of(
                  values, generator, Array.getLength(array), name.equals("parallelSetAll")))
          == Outcome.RAN) {
        return true;
      }
      frame.resumeFrom = (int) values.bits(StreamTemplates.COUNTER);
    }
    frame.escape(array, site);
    frame.beforeUnguardedCode(site, why);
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

  Outcome run(RegionFrame frame, StreamLoop stream) {
    WeavingEnvironment environment = frame.method.environment;
    Origin origin = null;
    for (int i = stream.functions().size() - 1; i >= 0 && origin == null; i--) {
      origin = environment.lambdas.originOf(stream.functions().get(i).function());
    }
    Rule rule = frame.rule == null && origin != null ? origin.rule() : frame.rule;
    if (rule == null) {
      return Outcome.UNWANTED;
    }
    StreamGates gates = origin == null ? ownGates : origin.gates();
    Gate gate =
        gates.gate(
            environment, stream.template(), stream.inAnyOrder(), () -> isFlat(environment, stream));

    if (!timesElements && stream.span() >= FEWEST_TIMED_ELEMENTS) {
      timesElements = true;
      timeElements(environment, stream);
    }
    if (gate != null && gate.isBackedOff() && ++skipped % RECONSIDERED_AFTER == 0) {
      gate.reconsider();
    }
    if (gate == null) {
      return Outcome.UNWANTED;
    }
    if (!gate.wants(stream.span(), frame.seesDevice())) {
      gate.skipped(stream.span());
      return Outcome.UNWANTED;
    }
    if (stream.inAnyOrder()
        && StreamCover.suits(gate, stream.span(), environment.reassociates)
        && !environment.offloadsAlways()) {
      coverFor(gate, environment, stream).entered();
    }
    EnclosingLoops.markActive(frame, loop);
    LoopEntry entry = EnclosingLoops.newEntry(frame, loop, false, true);
    entry.visit(stream.span());

    LiveValues values = gate.observe(entry) ? stream.values().get() : null;
    int exit = values == null ? Gate.DECLINED : frame.launch(gate, entry, values, rule, gates.site);
    if (values != null && exit == Gate.VERIFY) {
      frame.afterCall = nothing -> gate.verified(entry, 0, values);

    } else if (exit == Gate.DECLINED && entry.attachment() != null) {
      frame.afterCall = nothing -> gate.ended(entry);
    }
    return exit >= 0 ? Outcome.RAN : Outcome.DECLINED;
  }

  private StreamCover coverFor(Gate gate, WeavingEnvironment environment, StreamLoop stream) {
    StreamCover known = cover;
    if (known == null || known.gate != gate) {
      List<LoopThresholds> loops = new ArrayList<>();
      for (WovenMethod function : wovenFunctions(environment, stream)) {
        for (int i = 0; i < function.loops; i++) {
          loops.add(function.loop(i).thresholds);
        }
      }
      known = new StreamCover(gate, loops, environment.timer);
      cover = known;
    }
    return known;
  }

  private static void timeElements(WeavingEnvironment environment, StreamLoop stream) {
    for (WovenMethod method : wovenFunctions(environment, stream)) {
      if (method.elementTimes == null && !environment.offloadsAlways()) {
        method.elementTimes = new CallTimes();
      }
    }
  }

  private static List<WovenMethod> wovenFunctions(
      WeavingEnvironment environment, StreamLoop stream) {
    List<WovenMethod> methods = new ArrayList<>();
    for (StreamLoop.Callback function : stream.functions()) {
      MethodEntry entry = targetOf(environment, function).woven(environment);
      WovenMethod method = entry == null ? null : entry.get();
      if (method != null) {
        methods.add(method);
      }
    }
    return methods;
  }

  private static CallTarget targetOf(WeavingEnvironment environment, StreamLoop.Callback function) {
    return environment.callees.target(
        StreamTemplates.class, function.call(), function.function().getClass());
  }

  private static boolean isFlat(WeavingEnvironment environment, StreamLoop stream) {
    return !environment.offloadsAlways()
        && stream.functions().stream()
            .allMatch(one -> targetOf(environment, one).reachesNoLoop(environment));
  }
}
