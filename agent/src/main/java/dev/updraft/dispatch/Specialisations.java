package dev.updraft.dispatch;

import dev.updraft.config.Rule;
import dev.updraft.explain.Feedback;
import dev.updraft.explain.Verdict;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.live.LiveWorld;
import dev.updraft.live.Values;
import dev.updraft.weave.LoopSite;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The verdicts on one loop. Analysis loads classes, and so runs the program's class loaders: it
 * holds no lock, and two threads may do the same analysis at once.
 */
final class Specialisations {
  /** Past this many, flags that are numbers are left to the kernel. */
  private static final int MOST_BY_FLAGS = 6;

  private static final int MOST = 32;

  private static final ThreadLocal<Boolean> ANALYSING = ThreadLocal.withInitial(() -> false);

  private final Dispatch dispatch;
  private final LoopSite site;
  private final AtomicInteger busy = new AtomicInteger();
  private volatile List<Specialisation> known = List.of();
  private volatile boolean hopeless;

  Specialisations(Dispatch dispatch, LoopSite site) {
    this.dispatch = dispatch;
    this.site = site;
  }

  /** Whether no values can get the loop offloaded. */
  boolean isHopeless() {
    return hopeless;
  }

  /** Null if none fits and none can be made now. */
  @Nullable Specialisation matching(Values values, Rule rule) {
    Specialisation found = find(known, values, rule);
    if (found != null || ANALYSING.get() || (busy.get() > 0 && !dispatch.always())) {
      return found;
    }
    if (known.size() >= MOST) {
      throw Refused.tooLarge("it has met " + MOST + " combinations of classes, aliases and flags");
    }
    ANALYSING.set(true);
    busy.incrementAndGet();
    try {
      return analyse(values, rule);
    } finally {
      busy.decrementAndGet();
      ANALYSING.remove();
    }
  }

  private @Nullable Specialisation find(List<Specialisation> among, Values values, Rule rule) {
    long generation = dispatch.program.generation();
    for (Specialisation one : among) {
      if (one.generation == generation
          && one.rule.equals(rule)
          && one.assumptions.holdFor(values)) {
        return one;
      }
    }
    return null;
  }

  private @Nullable Specialisation analyse(Values values, Rule rule) {
    long generation = dispatch.program.generation();
    LiveWorld world = new LiveWorld(dispatch.program, values, known.size() < MOST_BY_FLAGS);
    Verdict verdict;
    try {
      verdict = Verdict.of(site, rule, world);
    } catch (StackOverflowError e) {
      return null;
    }
    List<Specialisation> before = known;
    Specialisation rival = find(before, values, rule);
    if (rival != null) {
      return rival;
    }
    Specialisation fresh = new Specialisation(rule, verdict, world.assumptions(), generation);
    synchronized (this) {
      known =
          Stream.concat(
                  known.stream().filter(one -> one.generation >= generation), Stream.of(fresh))
              .toList();
    }
    if (verdict instanceof Verdict.Stays stays
        && !stays.why().reason().equals(Refusal.NOT_INITIALISED)) {
      dispatch.log.refuse(site.name(), stays.why().reason(), stays.why().detail());
      dispatch.log.info(
          Feedback.method(site) + "\n" + Feedback.stays(Feedback.label(site), stays.why()));
      // In a callee, another marked method may yet allow what this one does not.
      boolean byRule = !site.marked() && stays.why().reason().equals(Refusal.FLOAT_ORDER);
      hopeless = known.size() == 1 && !world.isParticular() && !byRule;
    }
    return fresh;
  }
}
