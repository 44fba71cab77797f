package dev.updraft.driver;

import dev.updraft.bind.Binding;
import dev.updraft.bind.Variant;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.World;
import dev.updraft.plan.Plan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Prediction} by proving a plan for several sets of made-up sizes. */
public final class Predictor {
  /** All sizes are equal, or each is larger than the last, or smaller. */
  private static final List<Integer> STEPS = List.of(0, 8, -8);

  private final LoopCompiler compiler;
  private final LoopCompiler.Request request;

  public Predictor(LoopCompiler compiler, LoopCompiler.Request request) {
    this.compiler = compiler;
    this.request = request;
  }

  /** {@code world} is one in which no program runs. */
  public Prediction predict(World world) {
    Verdict verdict = compiler.compile(request, world);
    if (verdict instanceof Verdict.Stays stays) {
      return stays.why().reason().equals(Refusal.RECEIVER)
          ? new Prediction.Undecided(stays.why())
          : new Prediction.Stays(stays.why());
    }
    Plan plan = ((Verdict.Planned) verdict).plan();
    Prediction prediction = prove(plan);
    if (prediction instanceof Prediction.Stays
        && plan.restructuring() == null
        && compiler.compileDependent(request, world) instanceof Verdict.Planned transformed) {
      return prove(transformed.plan());
    }
    return prediction;
  }

  private Prediction prove(Plan plan) {
    Variant proved = null;
    Refusal dependence = null;
    for (int step : STEPS) {
      TypicalSizes sizes = sizes(plan, step);
      try {
        if (sizes.applyAsLong(plan.root().count()) > 1) {
          Variant variant = Binding.of(plan, sizes).variant();
          proved = proved == null ? variant : proved;
        }
      } catch (Refused refused) {
        // Made-up sizes may well be out of bounds, which says nothing of the real ones.
        if (dependence == null && refused.refusal().reason().equals(Refusal.DEPENDENCE)) {
          dependence = refused.refusal();
        }
      }
    }
    if (proved != null || dependence == null) {
      return new Prediction.Offloaded(plan, expected(plan, proved), dependence == null);
    }
    List<String> open =
        sizes(plan, 0).unconstrained(plan.root()).stream().map(Expr::toEntryText).toList();
    if (open.isEmpty()) {
      return new Prediction.Stays(dependence);
    }
    return new Prediction.Undecided(
        new Refusal(
            Refusal.DEPENDENCE,
            "whether its iterations are independent depends on " + String.join(", ", open)));
  }

  /** Every check stays, but the parallel loops and the private arrays are those of the proof. */
  private static Variant expected(Plan plan, @Nullable Variant proved) {
    Variant unbound = Variant.unbound(plan);
    return proved == null
        ? unbound
        : new Variant(
            unbound.unproved(),
            unbound.possible(),
            proved.parallel(),
            proved.privateIn(),
            unbound.masked(),
            unbound.wide(),
            unbound.mayNotEnd(),
            unbound.affine());
  }

  private TypicalSizes sizes(Plan plan, int step) {
    return new TypicalSizes(request.method().flow(), request.loop(), plan.root(), step);
  }
}
