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
