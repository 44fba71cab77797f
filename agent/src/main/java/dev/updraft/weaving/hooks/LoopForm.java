package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.LoopWeight;
import java.util.List;

/**
 * How a loop was woven.
 *
 * @param index its position among all loops of its method
 * @param polls whether it has a version that polls between iterations, which also has guards if the
 *     method has any
 * @param hasOriginal whether it has a version without polls and guards
 * @param isClosedNest whether it holds other loops, calls none of the program's methods, and has a
 *     copy of the whole nest as it was, to which a visit may lead
 * @param mayEndEarly whether it has several exits, so that its span may be a mere upper limit
 */
public record LoopForm(
    int index,
    LoopWeight weight,
    boolean hasGate,
    boolean polls,
    boolean hasOriginal,
    boolean isClosedNest,
    boolean mayEndEarly,
    Arguments arguments) {

  /**
   * The order in which woven code passes the live-ins of a loop.
   *
   * @param slots the slots of its ints and then of its references, with -1 for padding
   * @param firstSmallArray the position in {@code slots} from which the references are small arrays
   *     that the method has allocated
   * @param standIns for each small array, a placeholder of the same type and length
   */
  public record Arguments(int[] slots, int firstSmallArray, List<Object> standIns) {}
}
