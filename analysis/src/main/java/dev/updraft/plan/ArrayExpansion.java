package dev.updraft.plan;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Gives each point of a device its own copy of the arrays that are private to it. The copies of one
 * array form one scratch memory, with a subscript for each parallel loop in which it is private.
 * They outlive a kernel, so that one phase can fill them and the next can read them. The last
 * iteration also stores to the program's array.
 *
 * <p>Neighbouring threads should access neighbouring addresses. Where threads share the work on a
 * copy, each copy is contiguous: {@code line[k][j][i]}. Where one thread walks along its copy, or
 * fills a whole block of it, the copies are interleaved: {@code line[i][k][j]}.
 */
public final class ArrayExpansion {
  /** Up to this stride, neighbouring threads share cache lines. */
  private static final int NEAR = 4;

  /** The copies of an array for the iterations of some loops, which are named by their counters. */
  private record Copies(Memory array, List<Expr> counters) {}

  /** Whether some access to the copies is spread over threads, and whether a thread walks. */
  private record Walk(boolean spread, boolean sequential) {}

  private final Loop root;
  private final Map<Expr, Set<Memory>> privateIn;
  private final BitSet sequential;
  private final BitSet parallel = new BitSet();
  private final Map<Copies, Walk> walks = new HashMap<>();

  private ArrayExpansion(Loop root, Set<Expr> parallel, Map<Expr, Set<Memory>> privateIn) {
    this.root = root;
    this.privateIn = privateIn;
    parallel.forEach(counter -> counter.addVariablesTo(this.parallel));
    sequential = root.varying();
    BitSet exempt = (BitSet) this.parallel.clone();
    Statements.all(root.body(), Loop.class).stream()
        .filter(Fission::isShort)
        .forEach(loop -> loop.counter().addVariablesTo(exempt));
    sequential.andNot(exempt);
    survey(root.body(), List.of(root));
  }

  /**
   * Redirects the accesses of some phases.
   *
   * @param privateIn the arrays that are private in the root and in parallel loops, by the counters
   */
  public static List<Phase> apply(
      Loop root, List<Phase> phases, Set<Expr> parallel, Map<Expr, Set<Memory>> privateIn) {
    if (privateIn.isEmpty()) {
      return phases;
    }
    ArrayExpansion expansion = new ArrayExpansion(root, parallel, privateIn);
    return phases.stream()
        .map(
            phase ->
                new Phase(root, expansion.block(phase.body(), List.of(root)), phase.candidates()))
        .toList();
  }

  /** The parameter for the first element that a copy of a flat array holds. */
  public static Expr first(Loop root, Memory array) {
    return parameter("first", root, array);
  }

  /** The parameter for the number of elements in such a copy. */
  public static Expr length(Loop root, Memory array) {
    return parameter("length", root, array);
  }

  /** A chunk has the arrays of the whole entry, so the trips tell their parameters apart. */
  private static Expr parameter(String what, Loop root, Memory array) {
    return root.counter().pool().parameter(what + array.root().id() + "_" + root.count().id());
  }

  private static List<Loop> within(List<Loop> around, Loop loop) {
    List<Loop> deeper = new ArrayList<>(around);
    deeper.add(loop);
    return deeper;
  }

  private List<Loop> owners(Access access, List<Loop> around) {
    return around.stream()
        .filter(loop -> privateIn.getOrDefault(loop.counter(), Set.of()).contains(access.memory()))
        .toList();
  }

  private static Copies copies(Access access, List<Loop> owners) {
    return new Copies(access.memory(), owners.stream().map(Loop::counter).toList());
  }

  private void survey(List<Statement> body, List<Loop> around) {
    for (Statement statement : body) {
      if (statement instanceof Loop loop) {
        survey(loop.body(), within(around, loop));
      } else if (statement instanceof Access access) {
        walks.merge(
            copies(access, owners(access, around)),
            new Walk(isSpread(access, around), uses(access, sequential)),
            (a, b) -> new Walk(a.spread() || b.spread(), a.sequential() || b.sequential()));
      }
    }
  }

  /** Whether the threads of some parallel loop access elements that lie close together. */
  private boolean isSpread(Access access, List<Loop> around) {
    Expr column = access.subscripts().get(access.subscripts().size() - 1);
    return !owners(access, around).isEmpty()
        && around.stream()
            .map(Loop::counter)
            .filter(counter -> counter.usesAny(parallel))
            .map(counter -> Polynomial.stride(column, counter))
            .anyMatch(step -> step.isConstant() && !step.is(0) && Math.abs(step.bits()) <= NEAR);
  }

  private static boolean uses(Access access, BitSet variables) {
    return access.subscripts().stream().anyMatch(subscript -> subscript.usesAny(variables));
  }

  private List<Statement> block(List<Statement> body, List<Loop> around) {
    List<Statement> result = new ArrayList<>();
    for (Statement statement : body) {
      if (statement instanceof Loop loop) {
        result.add(loop.withBody(block(loop.body(), within(around, loop))));
      } else if (statement instanceof Access access) {
        result.addAll(redirect(access, owners(access, around)));
      } else {
        result.add(statement);
      }
    }
    return result;
  }

  private List<Access> redirect(Access access, List<Loop> owners) {
    if (owners.isEmpty()) {
      return List.of(access);
    }
    Memory array = access.memory();
    List<Expr> subscripts = new ArrayList<>(access.subscripts());
    List<Expr> extents = new ArrayList<>(array.extents());
    if (extents.size() == 1) {
      // A nest may use a small part of a large work array.
      subscripts.set(0, subscripts.get(0).minus(first(root, array)));
      extents.set(0, length(root, array));
    }
    Copies copies = copies(access, owners);
    Walk walk = Objects.requireNonNull(walks.get(copies));
    int at = walk.spread() && !walk.sequential() ? 0 : extents.size();
    subscripts.addAll(at, copies.counters());
    extents.addAll(at, owners.stream().map(Loop::count).toList());
    Memory memory =
        Memory.temporary(
            array.name(), Memory.Storage.SCRATCH, array.root(), array.element(), extents);
    Access own =
        new Access(
            access.mode(), access.guard(), memory, subscripts, access.value(), access.origin());
    return access.isLoad()
        ? List.of(own)
        : List.of(own, access.guardedBy(access.guard().and(isLast(owners))));
  }

  /** Where each of some counted loops is in its last iteration. */
  static Expr isLast(List<Loop> loops) {
    return loops.stream()
        .map(loop -> loop.counter().equalTo(loop.count().plus(-1)))
        .reduce(Expr::and)
        .orElseThrow();
  }
}
