package dev.updraft.plan;

import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Moves into scratch memory the arrays that iterations make for themselves and that are too large
 * for the private memory of a device's thread. Each point gets its own copy, and the copies are
 * interleaved, so that neighbouring threads access neighbouring addresses.
 */
public final class LargeAllocations {
  private final Loop root;
  private final Set<Expr> parallel;

  private LargeAllocations(Loop root, Set<Expr> parallel) {
    this.root = root;
    this.parallel = parallel;
  }

  /** Whether some statements make such an array. */
  public static boolean occurIn(List<Statement> body) {
    return Statements.all(body, Clear.class).stream().anyMatch(one -> one.memory().isLarge());
  }

  /** No loop is parallel inside the body that makes an array, so one point has all its accesses. */
  public static List<Phase> expand(Loop root, List<Phase> phases, Set<Expr> parallel) {
    if (!occurIn(root.body())) {
      return phases;
    }
    LargeAllocations allocations = new LargeAllocations(root, parallel);
    return phases.stream()
        .map(one -> new Phase(root, allocations.block(one.body(), List.of()), one.candidates()))
        .toList();
  }

  /** The parameter for the largest trip count of an inner loop around such an array. */
  public static Expr capacity(Loop root, Expr counter) {
    return counter.pool().parameter("capacity" + counter.id() + "_" + root.count().id());
  }

  /** {@code axes} are the counters of the parallel inner loops around the body. */
  private List<Statement> block(List<Statement> body, List<Expr> axes) {
    List<Statement> result = new ArrayList<>();
    for (Statement statement : body) {
      if (statement instanceof Loop loop) {
        List<Expr> deeper = new ArrayList<>(axes);
        if (parallel.contains(loop.counter())) {
          deeper.add(loop.counter());
        }
        result.add(loop.withBody(block(loop.body(), deeper)));
      } else if (statement instanceof Access access && access.memory().isLarge()) {
        result.add(redirect(access, axes));
      } else if (statement instanceof Clear clear && clear.memory().isLarge()) {
        result.add(zeroing(clear, axes));
      } else {
        result.add(statement);
      }
    }
    return result;
  }

  private Access redirect(Access access, List<Expr> axes) {
    Memory array = access.memory();
    List<Expr> subscripts = new ArrayList<>(List.of(access.subscripts().get(0), root.counter()));
    List<Expr> extents = new ArrayList<>(List.of(array.extents().get(0), root.count()));
    subscripts.addAll(axes);
    axes.forEach(counter -> extents.add(capacity(root, counter)));
    Memory copies =
        Memory.temporary(
            array.name(), Memory.Storage.SCRATCH, array.root(), array.element(), extents);
    return new Access(
        access.mode(), access.guard(), copies, subscripts, access.value(), access.origin());
  }

  private Loop zeroing(Clear clear, List<Expr> axes) {
    Memory array = clear.memory();
    Exprs pool = array.root().pool();
    Expr counter = pool.counterOf(array.root());
    Expr always = pool.truth(true);
    Expr zero = pool.constant(array.element().kind(), 0);
    Origin origin = new Origin(array.name(), "");
    Access store = new Access(Access.Mode.STORE, always, array, List.of(counter), zero, origin);
    List<Statement> body = List.of(redirect(store, axes));
    return new Loop(
        clear.guard(), counter, array.extents().get(0), always, List.of(), body, origin);
  }
}
