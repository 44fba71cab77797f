package dev.updraft.config;

import dev.updraft.plan.Promises;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * One entry of {@code loops}. It has either a line or an index.
 *
 * @param index counts the method's loops in bytecode order, from 0
 * @param tile one size per loop of the nest, in the order written; empty if the agent chooses
 */
public record LoopRule(
    OptionalInt line,
    OptionalInt index,
    boolean independent,
    boolean seq,
    OptionalInt collapse,
    List<Integer> tile,
    OptionalInt vectorLength) {

  public LoopRule {
    tile = List.copyOf(tile);
  }

  public boolean names(int loopLine, int loopIndex) {
    return line.isPresent() ? line.getAsInt() == loopLine : index.equals(OptionalInt.of(loopIndex));
  }

  /** Describes each value that is accepted, but that is reduced because no kernel can use it. */
  List<String> reducedValues() {
    List<String> reduced = new ArrayList<>();
    if (collapse.orElse(0) > Promises.MOST_AXES) {
      reduced.add("'collapse: " + collapse.getAsInt() + "' counts as " + Promises.MOST_AXES);
    }
    int mostThreads = Promises.Group.MOST_THREADS;
    int length = vectorLength.orElse(1);
    int usable = Integer.highestOneBit(Math.min(length, mostThreads));
    if (usable != length) {
      reduced.add("'vector-length: " + length + "' counts as " + usable);
    }
    List<Integer> rounded = tile.stream().map(Integer::highestOneBit).toList();
    if (rounded.stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b) > mostThreads) {
      reduced.add("'tile: " + tile + "' is reduced to " + mostThreads + " threads in all");
    } else if (!rounded.equals(tile)) {
      reduced.add("'tile: " + tile + "' counts as " + rounded);
    }
    return reduced;
  }
}
