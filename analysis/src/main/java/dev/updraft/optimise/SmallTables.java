package dev.updraft.optimise;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads at entry a short table from which inner loops take their bounds or offsets. In
 *
 * <pre>{@code
 * for (int b = 0; b < blocks; b++)
 *   for (int i = 0; i < size[b]; i++) out[start[b] + i] = 0;
 * }</pre>
 *
 * {@code size[b]} becomes {@code b < 1 ? size[0] : b < 2 ? size[1] : ...}. That is piecewise
 * affine, so binding finds exact sections and dependences, and the inner loop can be spread over
 * threads.
 */
public final class SmallTables {
  /** A plan serves all tables up to one of these lengths. */
  private static final List<Integer> LENGTHS = List.of(4, 16);

  private SmallTables() {}

  /** {@code entry} gives a value that is known at entry, which the plan then assumes. */
  public static Nest read(Nest nest, Function<Expr, OptionalLong> entry) {
    Loop root = nest.root();
    Set<Memory> written = Statements.written(root.body());
    List<Loop> loops = Statements.all(List.of(root), Loop.class);
    BitSet data = root.varying();
    BitSet counters = new BitSet();
    loops.forEach(loop -> loop.counter().addVariablesTo(counters));
    data.andNot(counters);
    Substitution values = new Substitution();
    Set<Statement> replaced = new HashSet<>();
    for (Loop loop : loops) {
      BitSet shaping = shapingVariables(loop.body());
      for (Statement statement : loop.body()) {
        if (statement instanceof Access load
            && load.isLoad()
            && load.value().usesAny(shaping)
            && load.value().kind().isInteger()
            && load.memory().layout() instanceof Layout.FlatArray
            && !written.contains(load.memory())
            && !load.subscripts().get(0).usesAny(data)) {
          lookUp(load, entry)
              .ifPresent(
                  value -> {
                    values.put(load.value(), value);
                    replaced.add(load);
                  });
        }
      }
    }
    if (values.isEmpty()) {
      return nest;
    }
    List<Statement> body =
        Statements.rewrite(
            root.body(),
            one ->
                one instanceof Access load && replaced.contains(load)
                    ? List.of(load.check())
                    : List.of(one));
    return nest.withRoot(root.withBody(body).map(values));
  }

  /** The variables that decide which elements the loops in a body store to. */
  private static BitSet shapingVariables(List<Statement> body) {
    BitSet shaping = new BitSet();
    for (Loop loop : Statements.all(body, Loop.class)) {
      for (Access store : Statements.all(loop.body(), Access.class)) {
        if (!store.isLoad() && loop.trips() != null) {
          loop.count().addVariablesTo(shaping);
          store.subscripts().forEach(subscript -> subscript.addVariablesTo(shaping));
        }
      }
    }
    return shaping;
  }

  private static Optional<Expr> lookUp(Access load, Function<Expr, OptionalLong> entry) {
    Expr length = load.memory().extents().get(0);
    for (int most : LENGTHS) {
      if (entry.apply(length.like(most).below(length)).orElse(1) == 0) {
        return Optional.of(select(load, 0, most));
      }
    }
    return Optional.empty();
  }

  /** Chooses among some elements by halving. One past the table's end counts as 0. */
  private static Expr select(Access load, int from, int end) {
    Expr index = load.subscripts().get(0);
    if (end - from == 1) {
      return index.pool().item(load.value().kind(), load.memory().root(), index.like(from));
    }
    int middle = (from + end) / 2;
    return index
        .below(index.like(middle))
        .choose(select(load, from, middle), select(load, middle, end));
  }
}
