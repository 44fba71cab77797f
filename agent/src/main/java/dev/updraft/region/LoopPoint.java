package dev.updraft.region;

import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weave.Gate;
import dev.updraft.weave.LiveValues;
import dev.updraft.weave.LoopSite;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A loop: its gate, and the choice between its guarded version and its plain one.
 *
 * <p>The guarded version asks at its header whether it may go on in the plain one, which is the
 * original code and so runs at the original speed. It may once nothing inside is worth offloading
 * and nothing that it touches is on the device. A loop that does touch resident data moves single
 * elements until its guards have cost about as much as moving everything would.
 */
public final class LoopPoint extends Point {
  static final String ON_THE_HOST = "a long loop runs on the host";

  /** How many iterations in a row must offer no work before inner gates are given up. */
  private static final int PATIENCE = 1 << 12;

  private static final int PATIENCE_IF_ALWAYS = 1 << 15;

  /** Guarded iterations that are always paid for, and the bytes that each further one must save. */
  private static final int FREE_ITERATIONS = 512;

  private static final int BYTES_PER_ITERATION = 2048;

  private final int index;
  private final @Nullable LoopPoint parent;
  private final List<Point> inside = new ArrayList<>();
  private boolean leads;
  private boolean leaks;
  private boolean hidesArrays;

  // Threads race on these. Any value is safe, and all but the gate settle after a warm-up.
  private @Nullable Gate gate;
  private volatile @Nullable Gate published;
  private volatile boolean broken;
  private long widestSpan = Gate.UNKNOWN_SPAN;
  private long lastSpan;
  private int dullIterations;
  private boolean offloads;

  public LoopPoint(String site, int index, @Nullable LoopPoint parent) {
    super(site);
    this.index = index;
    this.parent = parent;
  }

  /** The loop holds an instruction that may end residency. */
  public void add(Point point) {
    for (LoopPoint loop = this; loop != null; loop = loop.parent) {
      loop.inside.add(point);
    }
  }

  /** The loop holds a gate, or a call that may lead to one. */
  public void markLeading() {
    for (LoopPoint loop = this; loop != null; loop = loop.parent) {
      loop.leads = true;
    }
  }

  /** The loop may pass an array on. */
  public void markLeaking() {
    for (LoopPoint loop = this; loop != null; loop = loop.parent) {
      loop.leaks = true;
    }
  }

  /** The loop touches an array that its header cannot name. */
  public void markHidingArrays() {
    hidesArrays = true;
  }

  /** Whether it holds a call, or uses another class. */
  public boolean mayInitialiseClasses() {
    return !inside.isEmpty();
  }

  public boolean leads() {
    return leads;
  }

  /**
   * Whether the loop has never led to an offload, and is so long that its guards would cost more
   * than bringing everything home.
   */
  boolean outlastsGuards(Region region) {
    return !offloads
        && lastSpan > FREE_ITERATIONS
        && lastSpan > region.scope().heldBytes() / BYTES_PER_ITERATION;
  }

  boolean wants(Activation frame, long span) {
    if (frame.region.holding) {
      lastSpan = span;
    }
    if (frame.rule == null) {
      return false;
    }
    Gate known = gate;
    if (known == null) {
      known = open(frame.method);
    }
    if (known != null && known.wants(span)) {
      rouse(frame, this);
      frame.span = span;
      return true;
    }
    if (span > frame.method.quietSpans[index]) {
      frame.method.quietSpans[index] = span;
    }
    if (span > widestSpan && known != null && !known.isShut()) {
      // It is growing, as the rows of a triangle do, and may yet become worth it.
      widestSpan = span;
      rouse(frame, this);
    }
    return false;
  }

  /** Keeps the loops round this place, in every frame of the chain, in their guarded versions. */
  static void rouse(Activation frame, @Nullable LoopPoint innermost) {
    LoopPoint start = innermost;
    Activation at = frame;
    while (at != null) {
      for (LoopPoint loop = start; loop != null; loop = loop.parent) {
        loop.dullIterations = 0;
        loop.offloads = true;
      }
      at = at.caller;
      start = at == null ? null : at.callingFrom;
    }
  }

  int run(Activation frame, LiveValues values) {
    int exit = frame.launch(gate(), values, Objects.requireNonNull(frame.rule), site);
    if (exit == Gate.AFTER_ONE) {
      frame.retries |= 1L << index;
    } else if (exit >= 0 && frame.method.environment.config.when() != Config.When.ALWAYS) {
      frame.method.quietSpans[index] = Math.min(frame.method.quietSpans[index], frame.span - 1);
    }
    return exit;
  }

  /**
   * Whether the iteration that the gate asked for has run. Loops that share a bit only ask more.
   */
  boolean retries(Activation frame) {
    boolean asked = (frame.retries & (1L << index)) != 0;
    frame.retries &= ~(1L << index);
    return asked;
  }

  Gate gate() {
    return Objects.requireNonNull(published);
  }

  /** The header names an array that the loop touches. */
  void touches(Activation frame, @Nullable Object array, boolean writes) {
    if (array == null) {
      return;
    }
    Region region = frame.region;
    boolean takenForZeros = writes && region.written(array);
    if (!frame.seesDevice()) {
      return;
    }
    if (region.scope().holds(array)) {
      if (!isSpent(region, ArrayShapes.elements(array) * Float.BYTES)) {
        frame.blocked = true;
        return;
      }
    } else if (!takenForZeros) {
      return;
    }
    if (writes) {
      region.scope().writeAll(array, site);
    } else {
      region.scope().readAll(array, site);
    }
  }

  /** Whether a frame whose guards have work to do may leave them all the same. */
  boolean mayRunPlain(Activation frame) {
    Region region = frame.region;
    boolean blocked = frame.blocked;
    frame.blocked = false;
    boolean opaque = frame.seesDevice() && isOpaque(frame.method.environment);
    if (frame.watchful && (opaque || leaks)) {
      // A promise could put data back on the device while the plain loop runs.
      return false;
    }
    boolean unsettled = opaque || leaks || hidesArrays;
    if (blocked || (unsettled && frame.seesDevice() && !hasPaidForAll(region))) {
      region.guardedIterations++;
      return false;
    }
    if (hidesArrays) {
      region.releaseAll(frame.watchful, site);
    } else if (unsettled) {
      if (leaks) {
        region.releaseFresh();
      }
      region.sync(site, ON_THE_HOST);
    }
    return true;
  }

  /** Asking for the size takes a lock, so it is done only now and then. */
  private static boolean hasPaidForAll(Region region) {
    return region.guardedIterations % FREE_ITERATIONS == 0
        && region.guardedIterations > 0
        && isSpent(region, region.scope().heldBytes());
  }

  private static boolean isSpent(Region region, long bytes) {
    return region.guardedIterations >= Math.max(FREE_ITERATIONS, bytes / BYTES_PER_ITERATION);
  }

  /** Counts an iteration, and tells whether the gates inside have long found nothing to do. */
  boolean isDull(Activation frame) {
    boolean always = frame.method.environment.config.when() == Config.When.ALWAYS;
    if (dullIterations >= (always ? PATIENCE_IF_ALWAYS : PATIENCE)) {
      return true;
    }
    dullIterations++;
    return false;
  }

  private boolean isOpaque(Environment environment) {
    for (int i = 0; i < inside.size(); i++) {
      if (!inside.get(i).isHarmless(environment)) {
        return true;
      }
    }
    return false;
  }

  private synchronized @Nullable Gate open(WovenMethod method) {
    if (published == null && !broken) {
      published = method.environment.gateFor(site, () -> describe(method));
      broken = published == null;
    }
    gate = published;
    return gate;
  }

  private LoopSite describe(WovenMethod method) {
    MethodFlow flow = method.flow();
    NaturalLoop loop = flow.loops().get(index);
    Rule rule = method.role().rule();
    // In a lambda's body a loop can be named by its line only.
    boolean marked =
        rule != null && (method.role().named() || rule.loopAt(loop.line(), -1).isPresent());
    return new LoopSite(
        site, flow, loop, LoopBoundary.of(flow, loop).orElseThrow(), method.owner(), marked, false);
  }
}
