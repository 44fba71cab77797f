package dev.updraft.dispatch;

import dev.updraft.bind.Binding;
import dev.updraft.bind.Variant;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.schedule.SizeClass;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the code for each binding of one plan, and limits how many versions of it there are. */
final class ProgramCache {
  private static final int MOST_VERSIONS = 32;

  /** Beyond so many versions, none is made for particular trip counts. */
  private static final int MOST_UNROLLED_VERSIONS = 4;

  private record Key(Variant variant, SizeClass sizes) {}

  private final MathMode math;
  private final Tuning tuning;
  private final Map<Variant, VariantPrograms> programs = new ConcurrentHashMap<>();
  private final Map<Key, CompiledVariant> versions = new ConcurrentHashMap<>();

  ProgramCache(MathMode math, Tuning tuning) {
    this.math = math;
    this.tuning = tuning;
  }

  /** Compiles nothing. Throws {@link Refused} if the plan has needed too many versions. */
  CompiledVariant find(Plan plan, Binding binding) {
    Variant variant = binding.variant();
    Key key = new Key(variant, SizeClass.of(plan, binding, tuning.thresholds()));
    if (versions.size() >= MOST_UNROLLED_VERSIONS && !versions.containsKey(key)) {
      key = new Key(variant, key.sizes().withoutShortLoops());
    }
    CompiledVariant known = versions.get(key);
    if (known != null) {
      return known;
    }
    if (versions.size() >= MOST_VERSIONS) {
      throw Refused.tooLarge("it has needed " + MOST_VERSIONS + " different kernels");
    }
    VariantPrograms shared =
        programs.computeIfAbsent(variant, facts -> new VariantPrograms(plan, facts, math, tuning));
    return versions.computeIfAbsent(key, fresh -> new CompiledVariant(shared, fresh.sizes()));
  }
}
