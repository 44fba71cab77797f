package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.bind.AccessRelation.Piece;
import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import dev.updraft.ir.Memory;
import dev.updraft.section.Images;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Proves in which loops an array is private. In
 *
 * <pre>{@code
 * for (int k = 0; k < n; k++)
 *   for (int j = 0; j < n; j++) {
 *     for (int i = 0; i < n; i++) line[i] = u[k][j][i];
 *     for (int i = 1; i < n; i++) r[k][j][i] = line[i - 1] + line[i];
 *   }
 * }</pre>
 *
 * {@code line} is private in the loops over {@code k} and {@code j}: an iteration reads only what
 * it has stored itself, nothing outside the loop reads that, and the last iteration overwrites all
 * that the others have stored.
 */
final class ScratchArray {
  /** The sets number the elements of all iterations, and stay far from overflow below this. */
  private static final double MOST_ELEMENTS = 0x1p56;

  /** The elements that an access may reach, and those that it is sure to reach. */
  private record Footprint(IndexSet may, IndexSet must) {}

  private record Question(List<Piece> pieces, List<Counter> loops, boolean inLast) {}

  private final Memory memory;
  private final List<AccessRelation> accesses;
  private final DependenceGraph dependences;
  private final SymbolicVariables symbols;
  private final long[] extents;
  private final long length;
  private final Map<Counter, Boolean> selfContained = new HashMap<>();
  private final Map<Question, Footprint> footprints = new HashMap<>();

  ScratchArray(Memory memory, PiecewiseAffine affine, DependenceGraph dependences) {
    this.memory = memory;
    this.dependences = dependences;
    symbols = affine.symbols;
    accesses =
        dependences.nodes().stream().filter(node -> node.access().memory().equals(memory)).toList();
    extents = memory.extents().stream().mapToLong(affine::valueAtEntry).toArray();
    length = Arrays.stream(extents).reduce(1, Math::multiplyExact);
  }

  /** The section of the array, if it is private in the root. */
  Section section() {
    IndexSet stored = stored(accesses);
    return new Section(IndexSet.EMPTY, stored, stored, false);
  }

  /**
   * Empty if the array is private in the last of some loops, and else the reason why it is not.
   *
   * @param loops a loop and all those around it, the root first, with trips that are known at entry
   */
  Optional<String> whyShared(List<Counter> loops) {
    Counter loop = loops.get(loops.size() - 1);
    boolean readsOwn =
        isSelfContained(loops)
            && accesses.stream()
                .filter(load -> load.access().isLoad() && !load.loops().contains(loop))
                .allMatch(load -> isServedBeside(load, loops));
    if (!readsOwn) {
      return Optional.of("an iteration may read what another left in " + memory.name());
    }
    List<AccessRelation> inside = inside(loop);
    IndexSet last = IndexSet.EMPTY;
    for (AccessRelation store : stores(inside)) {
      last = last.union(footprint(store, loops, true).must());
    }
    return !last.isEmpty() && last.containsAll(stored(inside))
        ? Optional.empty()
        : Optional.of(
            "the last iteration may not overwrite all that the others leave in " + memory.name());
  }

  /** Whether a load lies in a self-contained loop that is not one of these. */
  private boolean isServedBeside(AccessRelation load, List<Counter> loops) {
    for (int depth = 0; depth < load.loops().size(); depth++) {
      if (!loops.contains(load.loops().get(depth))
          && isSelfContained(load.loops().subList(0, depth + 1))) {
        return true;
      }
    }
    return false;
  }

  /** Whether each iteration of the last of some loops reads only what it has stored itself. */
  private boolean isSelfContained(List<Counter> loops) {
    Counter loop = loops.get(loops.size() - 1);
    Boolean known = selfContained.get(loop);
    if (known == null) {
      double elements = (double) length;
      for (Counter outer : loops) {
        elements *= (double) trips(outer);
      }
      known =
          length <= Integer.MAX_VALUE
              && elements <= MOST_ELEMENTS
              && coversEveryLoad(loops, inside(loop));
      selfContained.put(loop, known);
    }
    return known;
  }

  private boolean coversEveryLoad(List<Counter> loops, List<AccessRelation> inside) {
    // The stores of earlier statements come first in any case, which spares the solver.
    IndexSet earlier = IndexSet.EMPTY;
    List<AccessRelation> pending = new ArrayList<>();
    for (List<AccessRelation> statement : statements(inside, loops.size())) {
      List<AccessRelation> stores = stores(statement);
      for (AccessRelation load : statement) {
        if (!load.access().isLoad() || isServedBeside(load, loops)) {
          continue;
        }
        for (AccessRelation store : pending) {
          earlier = earlier.union(footprint(store, loops, false).must());
        }
        pending.clear();
        if (!covers(stores, load, footprint(load, loops, false).may().subtract(earlier), loops)) {
          return false;
        }
      }
      pending.addAll(stores);
    }
    return true;
  }

  /** A store that comes later in the code counts too, as in {@code c[i] = f(c[i - 1])}. */
  private boolean covers(
      List<AccessRelation> stores, AccessRelation load, IndexSet elements, List<Counter> loops) {
    IndexSet exposed = elements;
    for (int i = 0; i < stores.size() && !exposed.isEmpty(); i++) {
      IndexSet must = footprint(stores.get(i), loops, false).must();
      if (must.intersects(exposed)
          && dependences.edges(load, stores.get(i)).stream()
              .allMatch(edge -> edge.level() < loops.size())) {
        exposed = exposed.subtract(must);
      }
    }
    return exposed.isEmpty();
  }

  /** Groups accesses by the statement that holds them in the body of the loop at some depth. */
  private static List<List<AccessRelation>> statements(List<AccessRelation> inside, int depth) {
    List<List<AccessRelation>> groups = new ArrayList<>();
    for (int i = 0; i < inside.size(); i++) {
      if (i == 0 || inside.get(i).commonLoops(inside.get(i - 1)).size() == depth) {
        groups.add(new ArrayList<>());
      }
      groups.get(groups.size() - 1).add(inside.get(i));
    }
    return groups;
  }

  private List<AccessRelation> inside(Counter loop) {
    return accesses.stream().filter(access -> access.loops().contains(loop)).toList();
  }

  private static List<AccessRelation> stores(List<AccessRelation> among) {
    return among.stream().filter(access -> !access.access().isLoad()).toList();
  }

  private IndexSet stored(List<AccessRelation> among) {
    IndexSet stored = IndexSet.EMPTY;
    for (AccessRelation store : stores(among)) {
      stored = stored.union(footprint(store, List.of(), false).may());
    }
    return stored;
  }

  private long trips(Counter loop) {
    return symbols.range(loop.form()).high() + 1;
  }

  /**
   * The elements that an access reaches, as if each iteration of some loops had a copy of the array
   * and the copies lay side by side. With {@code inLast}, only the last iteration counts.
   */
  private Footprint footprint(AccessRelation access, List<Counter> loops, boolean inLast) {
    return footprints.computeIfAbsent(new Question(access.pieces(), loops, inLast), this::answer);
  }

  private Footprint answer(Question question) {
    Linear copy = Linear.ZERO;
    Polyhedron iterations = Polyhedron.ALL;
    long size = length;
    for (Counter loop : question.loops()) {
      if (question.inLast()) {
        iterations = iterations.zero(loop.form().minus(trips(loop) - 1));
      } else {
        copy = copy.times(trips(loop)).plus(loop.form());
        size *= trips(loop);
      }
    }
    IndexSet may = IndexSet.EMPTY;
    IndexSet must = IndexSet.EMPTY;
    for (Piece piece : question.pieces()) {
      Linear index = copy;
      for (int i = 0; i < extents.length; i++) {
        index = index.times(extents[i]).plus(piece.subscripts().get(i));
      }
      Images.Image image = Images.of(piece.domain().points().and(iterations), index, size);
      may = may.union(image.set());
      must = image.exact() && piece.domain().exact() ? must.union(image.set()) : must;
    }
    return new Footprint(may, must);
  }
}
