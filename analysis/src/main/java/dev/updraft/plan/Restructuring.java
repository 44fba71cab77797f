package dev.updraft.plan;

import dev.updraft.ir.Expr;
import dev.updraft.ir.IrPrinter;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Printable;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What transformations have made of a nest whose root is not parallel as it was written. */
public final class Restructuring implements Printable {
  /** The transformations, which the feedback names. */
  public enum Transformation {
    SCALAR_EXPANSION("scalar expansion"),
    DISTRIBUTION("distribution"),
    INTERCHANGE("interchange"),
    WAVEFRONT("a wavefront"),
    HYPERPLANES("fusion and hyperplanes"),
    RIGHT_LOOKING("right-looking blocks"),
    INDEX_SET_SPLITTING("index-set splitting"),
    DELAYED_STORES("delayed stores"),
    ORDERED_REDUCTION("a reduction in order"),
    SCAN("a scan"),
    BUCKETING("bucketing by index"),
    HOST_LOOP("a loop on the host"),
    PEELING("peeling"),
    FUSION("fusion");

    private final String label;

    Transformation(String label) {
      this.label = label;
    }

    @Override
    public String toString() {
      return label;
    }
  }

  private final List<ScheduleTree> tree;
  private final List<ScheduleTree> launched;
  private final List<Legality> legality;
  private final Set<Transformation> applied;
  private final @Nullable Memory results;
  private final Map<Expr, Expr> capacities = new LinkedHashMap<>();

  /** {@code results} is null if the original root carries no values. */
  public Restructuring(
      List<ScheduleTree> tree,
      List<Legality> legality,
      Set<Transformation> applied,
      @Nullable Memory results) {
    this.tree = tree;
    this.legality = legality;
    this.applied = applied;
    this.results = results;
    Substitution parameters = new Substitution();
    for (Loop loop : ScheduleTree.sequentialLoops(tree)) {
      parameters.put(loop.counter(), loop.counter().pool().parameter("step" + loop.counter().id()));
    }
    ScheduleTree.nests(tree)
        .forEach(nest -> capacities.put(nest.root().counter(), nest.capacity()));
    launched = tree.stream().map(node -> node.map(parameters)).toList();
  }

  /** The tree as it is proved, in which the counters of sequential loops are variables. */
  public List<ScheduleTree> tree() {
    return tree;
  }

  /** The tree as it is run, in which those counters are parameters of each launch. */
  public List<ScheduleTree> launched() {
    return launched;
  }

  /** The {@link ScheduleTree.ParallelNest#capacity} of each nest, by the counter of its root. */
  public Map<Expr, Expr> capacities() {
    return capacities;
  }

  public List<Legality> legality() {
    return legality;
  }

  public Set<Transformation> applied() {
    return applied;
  }

  /** Longs that hold, after the last nest, the result of each value that the root carries. */
  public @Nullable Memory results() {
    return results;
  }

  /** All the code that may run, on a device or on threads. */
  public List<Statement> code() {
    List<Statement> code = new ArrayList<>();
    for (ScheduleTree.ParallelNest nest : ScheduleTree.nests(launched)) {
      nest.phases().forEach(phase -> code.addAll(phase.body()));
      code.addAll(nest.onThreads().body());
    }
    return code;
  }

  @Override
  public void printTo(IrPrinter printer) {
    print(tree, printer);
  }

  private static void print(List<ScheduleTree> trees, IrPrinter printer) {
    for (ScheduleTree node : trees) {
      if (node instanceof ScheduleTree.SequentialLoop sequential) {
        printer.block(
            "host for " + printer.range(sequential.loop()),
            () -> print(sequential.body(), printer));
      } else if (node instanceof ScheduleTree.ParallelNest nest) {
        printer.block(
            nest.isSerial() ? "serial" : "parallel for " + printer.range(nest.root()),
            () -> printer.statements(nest.root().body()));
      }
    }
  }
}
