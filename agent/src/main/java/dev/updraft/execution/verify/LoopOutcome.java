package dev.updraft.execution.verify;

import dev.updraft.ir.Kind;
import java.util.List;
import java.util.Optional;

/**
 * How a loop ended, but for its arrays.
 *
 * @param values what it leaves in variables that are read later
 */
public record LoopOutcome(int exit, List<Value> values) {
  /** A number, as {@link Kind} encodes it. */
  public record Value(String name, Kind kind, long bits) {}

  /** The largest relative error of an offloaded run's values against these. */
  double errorOf(LoopOutcome offloaded) {
    double error = 0;
    for (int i = 0; exit == offloaded.exit && i < values.size(); i++) {
      Value mine = values.get(i);
      double scale = Tolerance.magnitude(mine.kind, mine.bits);
      error =
          Math.max(
              error, Tolerance.error(mine.kind, mine.bits, offloaded.values.get(i).bits, scale));
    }
    return error;
  }

  /** The first way in which an offloaded run differs from this one. */
  Optional<String> differenceOf(LoopOutcome offloaded, Tolerance tolerance) {
    if (exit != offloaded.exit) {
      return Optional.of("the loop ends in another way when offloaded");
    }
    for (int i = 0; i < values.size(); i++) {
      Value mine = values.get(i);
      long other = offloaded.values.get(i).bits;
      if (!tolerance.allows(
          mine.kind, mine.bits, other, Tolerance.magnitude(mine.kind, mine.bits))) {
        return Optional.of(new Difference(mine.name, mine.kind, mine.bits, other).describe());
      }
    }
    return Optional.empty();
  }
}
