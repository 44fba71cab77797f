package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Runs the sequential loops of a transformed nest on the host, and computes the arguments of each
 * step's kernels. It reads the program's values when it is made, so the walk itself touches no
 * array and takes no lock.
 */
public final class TreeWalk extends ExprInterpreter {
  private final List<ScheduleTree> tree;

  /** The values that are the same in all steps. */
  private final Map<Expr, Long> fixed = new HashMap<>();

  private final Map<Expr, Long> steps = new HashMap<>();

  /** {@code needed} are all the expressions that the steps are going to ask for. */
  public TreeWalk(Restructuring restructuring, Collection<Expr> needed, EntryValues values) {
    tree = restructuring.launched();
    List<Expr> roots = new ArrayList<>(needed);
    Set<Expr> varying = new HashSet<>();
    for (Loop loop : ScheduleTree.sequentialLoops(tree)) {
      roots.add(loop.count());
      varying.add(loop.counter());
    }
    for (Expr part : Statements.parts(roots)) {
      if (part.operands().stream().anyMatch(varying::contains)) {
        varying.add(part);
        roots.addAll(part.operands());
      }
    }
    roots.removeIf(varying::contains);
    roots.forEach(root -> fixed.put(root, values.applyAsLong(root)));
  }

  /** Whether one of the needed expressions may have another value in each step. */
  public boolean varies(Expr needed) {
    return !fixed.containsKey(needed);
  }

  /** Gives each step to an action, until that returns false. */
  public void forEachStep(Predicate<ScheduleTree.ParallelNest> action) {
    walk(tree, action);
  }

  @Override
  public long applyAsLong(Expr expr) {
    Long value = fixed.get(expr);
    return value != null ? value : super.applyAsLong(expr);
  }

  @Override
  protected long input(Expr expr) {
    return Objects.requireNonNull(steps.get(expr));
  }

  private boolean walk(List<ScheduleTree> nodes, Predicate<ScheduleTree.ParallelNest> action) {
    boolean goesOn = true;
    for (int i = 0; i < nodes.size() && goesOn; i++) {
      if (nodes.get(i) instanceof ScheduleTree.SequentialLoop sequential) {
        long trips = applyAsLong(sequential.loop().count());
        for (long step = 0; step < trips && goesOn; step++) {
          steps.put(sequential.loop().counter(), step);
          clear();
          goesOn = walk(sequential.body(), action);
        }
      } else {
        goesOn = action.test((ScheduleTree.ParallelNest) nodes.get(i));
      }
    }
    return goesOn;
  }
}
