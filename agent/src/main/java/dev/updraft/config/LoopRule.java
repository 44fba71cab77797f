package dev.updraft.config;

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
}
