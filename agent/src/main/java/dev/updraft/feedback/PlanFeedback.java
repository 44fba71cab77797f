package dev.updraft.feedback;

import dev.updraft.bind.Variant;
import dev.updraft.config.Config;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.ir.MathMode;
import dev.updraft.log.Log;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Restructuring;
import dev.updraft.weaving.gate.LoopSite;
import java.util.concurrent.atomic.AtomicBoolean;

/** Tells the user what one plan does, once it has run. A proof alone offloads nothing. */
public final class PlanFeedback {
  private final AtomicBoolean told = new AtomicBoolean();
  private final AtomicBoolean toldOfSingle = new AtomicBoolean();

  /** Whether an entry with so many iterations has anything new to tell. */
  public boolean isDue(int trips) {
    return !told.get() && (trips > 1 || !toldOfSingle.get());
  }

  /** Writes the feedback for {@code info}, and logs the keys that would let the plan do more. */
  public void write(
      Log log, Config config, LoopSite site, Plan plan, Variant variant, MathMode math, int trips) {
    if ((trips > 1 ? told : toldOfSingle).getAndSet(true)) {
      return;
    }
    if (trips == 1) {
      // One iteration passes every dependence test, so this says nothing of longer entries.
      log.info(site.name(), "an entry of one iteration was launched");
      return;
    }
    if (config.info()) {
      String lines =
          Feedback.offloaded(Feedback.label(site), site.flow(), site.loop(), plan, variant, math);
      log.info(Feedback.method(site) + "\n" + lines);
    }
    Restructuring restructuring = plan.restructuring();
    if (restructuring != null
        && restructuring.applied().contains(Restructuring.Transformation.ORDERED_REDUCTION)
        && plan.root().carried().stream().anyMatch(sum -> sum.current().kind().isFloating())
        && !plan.promises().reassociate()) {
      log.hint(site.name(), "reassociate: true", "one thread adds up its terms, in order");
    }
    if (config.backend() != Config.Backend.THREADS
        && DeviceProgram.whyUnsupported(plan, MathMode.SPEC, null).isEmpty()) {
      DeviceProgram.whyUnsupported(plan, math, null)
          .ifPresent(why -> log.hint(site.name(), "math: spec", "it runs on threads only"));
    }
  }
}
