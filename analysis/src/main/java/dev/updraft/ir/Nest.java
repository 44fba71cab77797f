package dev.updraft.ir;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A counted loop with all that it calls, ready to run in the original's place.
 *
 * @param preconditions faults whose guards are known at entry
 * @param exits one for each exit of the loop's boundary; one guard holds, given the loop's results
 * @param memories the program's arrays, those that are only read at entry included
 */
public record Nest(List<Fault> preconditions, Loop root, List<Exit> exits, List<Memory> memories) {

  /** The values of the locals, by slot, where the loop ends this way. */
  public record Exit(Expr guard, Map<Integer, Expr> outs) {}

  public Nest withRoot(Loop other) {
    return new Nest(preconditions, other, exits, memories);
  }

  /** All that is needed after the loop. */
  public List<Expr> outputs() {
    List<Expr> outputs = new ArrayList<>();
    for (Exit exit : exits) {
      outputs.add(exit.guard());
      outputs.addAll(exit.outs().values());
    }
    return outputs;
  }
}
