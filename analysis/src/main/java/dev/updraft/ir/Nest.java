package dev.updraft.ir;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A counted loop with all that it calls, ready to run in the original's place.
 *
 * @param preconditions faults whose guards are known at entry
 * @param exits one for each exit of the loop's boundary, or the only one of a search; one guard
 *     holds, given the loop's results
 * @param memories the program's arrays, those that are only read at entry included
 */
public record Nest(List<Fault> preconditions, Loop root, List<Exit> exits, List<Memory> memories)
    implements Printable {

  /**
   * One exit of the loop.
   *
   * @param outs the values of the locals, by slot
   * @param stores the values of the fields and single elements that the loop uses as variables
   * @param resumes whether it ends a search, after which the original loop goes on
   */
  public record Exit(Expr guard, Map<Integer, Expr> outs, Map<Expr, Expr> stores, boolean resumes) {
    public Exit(Expr guard, Map<Integer, Expr> outs, Map<Expr, Expr> stores) {
      this(guard, outs, stores, false);
    }

    public Exit map(UnaryOperator<Expr> mapping) {
      Exit mapped =
          new Exit(
              mapping.apply(guard),
              new LinkedHashMap<>(outs),
              new LinkedHashMap<>(stores),
              resumes);
      mapped.outs.replaceAll((slot, value) -> mapping.apply(value));
      mapped.stores.replaceAll((target, value) -> mapping.apply(value));
      return mapped;
    }
  }

  /** Whether the root only looks for the iteration with which the original loop is to go on. */
  public boolean isSearch() {
    return exits.stream().anyMatch(Exit::resumes);
  }

  /** The atomic from which the root takes its indices, if it shares them with other threads. */
  public Optional<Expr> claim() {
    return targets(NodeKind.Claim.class).findFirst();
  }

  /** Whether it changes an atomic that other threads can see. */
  public boolean changesSharedCounter() {
    return targets(NodeKind.SharedCounter.class).findAny().isPresent();
  }

  private Stream<Expr> targets(Class<? extends NodeKind> kind) {
    return exits.stream()
        .flatMap(exit -> exit.stores().keySet().stream())
        .filter(target -> kind.isInstance(target.nodeKind()));
  }

  public Nest withRoot(Loop other) {
    return new Nest(preconditions, other, exits, memories);
  }

  /** The nest with another root, before which these faults are checked too. */
  public Nest withRoot(Loop other, List<Fault> checks) {
    List<Fault> all = new ArrayList<>(preconditions);
    all.addAll(checks);
    return new Nest(List.copyOf(all), other, exits, memories);
  }

  @Override
  public void printTo(IrPrinter printer) {
    printer.statements(preconditions);
    printer.statements(List.of(root));
    printer.exits(exits);
  }

  /** The expressions that are needed after the loop. */
  public List<Expr> outputs() {
    List<Expr> outputs = new ArrayList<>();
    for (Exit exit : exits) {
      outputs.add(exit.guard());
      outputs.addAll(exit.outs().values());
      outputs.addAll(exit.stores().values());
    }
    return outputs;
  }
}
