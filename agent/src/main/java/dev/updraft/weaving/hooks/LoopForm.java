package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.LoopWeight;
import java.util.List;

/**
 * How a loop was woven.
 *
 * @param index its place among all loops of its method
 * @param polls whether it has a version that polls, and that has guards if the method has any
 * @param hasOriginal whether it has a version without them
 */
public record LoopForm(
    int index,
    LoopWeight weight,
    boolean hasGate,
    boolean polls,
    boolean hasOriginal,
    Arguments arguments) {

  /**
   * How the live-ins of a loop arrive.
   *
   * @param slots of its ints and references, in that order, with -1 for padding
   * @param firstSmallArray the position there from which they are small arrays that the method has
   *     made
   * @param standIns an array like each of those
   */
  public record Arguments(int[] slots, int firstSmallArray, List<Object> standIns) {}
}
