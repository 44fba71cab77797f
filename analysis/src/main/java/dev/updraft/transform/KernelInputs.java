package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Passes variables from one kernel to later ones. In
 *
 * <pre>{@code
 * for (int i = 0; i < rows; i++) norm += a[i][k] * a[i][k];
 * for (int i = 0; i < rows; i++) a[i][k] /= Math.sqrt(norm);
 * }</pre>
 *
 * the serial step stores {@code norm} to a temporary element, and each thread of the parallel loop
 * loads it. A load from an array that never changes is repeated instead. Neighbouring serial steps
 * become one.
 */
final class KernelInputs {
  private final Exprs pool;
  private final Set<Memory> written = new HashSet<>();

  /** The statement of a serial step that defines each variable, in the order of the code. */
  private final Map<Expr, Statement> definitions = new LinkedHashMap<>();

  private final Map<Expr, Memory> cells = new LinkedHashMap<>();

  private KernelInputs(Exprs pool) {
    this.pool = pool;
  }

  static List<ScheduleTree> apply(Exprs pool, List<ScheduleTree> trees) {
    KernelInputs passing = new KernelInputs(pool);
    List<ScheduleTree> merged = passing.merged(trees);
    for (ScheduleTree.ParallelNest nest : ScheduleTree.nests(merged)) {
      passing.written.addAll(Statements.written(nest.root().body()));
      for (Statement statement : nest.isSerial() ? nest.root().body() : List.<Statement>of()) {
        statement.results().forEach(result -> passing.definitions.put(result, statement));
      }
    }
    // Which variables must be stored is known once all their users have been supplied.
    ScheduleTree.nests(merged).forEach(passing::inputs);
    return eachNest(merged, nest -> nest.between(passing.inputs(nest), passing.outputs(nest)));
  }

  static List<ScheduleTree> eachNest(
      List<ScheduleTree> trees, UnaryOperator<ScheduleTree.ParallelNest> change) {
    List<ScheduleTree> changed = new ArrayList<>();
    for (ScheduleTree tree : trees) {
      changed.add(
          tree instanceof ScheduleTree.SequentialLoop sequential
              ? new ScheduleTree.SequentialLoop(
                  sequential.loop(), eachNest(sequential.body(), change))
              : change.apply((ScheduleTree.ParallelNest) tree));
    }
    return changed;
  }

  private List<ScheduleTree> merged(List<ScheduleTree> trees) {
    List<ScheduleTree> merged = new ArrayList<>();
    List<Statement> serial = new ArrayList<>();
    for (ScheduleTree tree : trees) {
      if (tree instanceof ScheduleTree.ParallelNest nest && nest.isSerial()) {
        // A loop of the program may have one trip too, and then uses its counter.
        Substitution once = new Substitution().put(nest.root().counter(), pool.integer(0));
        serial.addAll(Statements.map(nest.root().body(), once));
        continue;
      }
      flush(serial, merged);
      merged.add(
          tree instanceof ScheduleTree.SequentialLoop sequential
              ? new ScheduleTree.SequentialLoop(sequential.loop(), merged(sequential.body()))
              : tree);
    }
    flush(serial, merged);
    return merged;
  }

  private void flush(List<Statement> serial, List<ScheduleTree> trees) {
    if (!serial.isEmpty()) {
      trees.add(LoopCode.serial(pool, List.copyOf(serial)));
      serial.clear();
    }
  }

  /** The statements that give a nest the variables of earlier ones. */
  private List<Statement> inputs(ScheduleTree.ParallelNest nest) {
    BitSet needed = Statements.used(nest.root().body());
    Set<Expr> own = new HashSet<>(Statements.definedVariables(nest.root().body()));
    List<Expr> variables = new ArrayList<>(definitions.keySet());
    Collections.reverse(variables);
    List<Statement> inputs = new ArrayList<>();
    for (Expr variable : variables) {
      if (!variable.usesAny(needed) || own.contains(variable)) {
        continue;
      }
      if (definitions.get(variable) instanceof Access load && !written.contains(load.memory())) {
        inputs.add(0, load);
        needed.or(Statements.used(List.of(load)));
      } else {
        Memory cell =
            cells.computeIfAbsent(variable, key -> LoopCode.temporary(key.kind(), pool.integer(1)));
        inputs.add(0, LoopCode.load(variable, cell, pool.integer(0)));
      }
    }
    return inputs;
  }

  /** The stores of a serial step's variables that later nests load. */
  private List<Statement> outputs(ScheduleTree.ParallelNest nest) {
    List<Statement> outputs = new ArrayList<>();
    for (Statement statement : nest.isSerial() ? nest.root().body() : List.<Statement>of()) {
      for (Expr result : statement.results()) {
        Memory cell = cells.get(result);
        if (cell != null) {
          outputs.add(LoopCode.store(result, cell, pool.integer(0)));
        }
      }
    }
    return outputs;
  }
}
