package dev.updraft.codegen;

import dev.updraft.bind.Variant;
import dev.updraft.ir.Access;
import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.Tile;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Builds by hand a loop over {@code i} below {@code n}, with the int arrays {@code a} and {@code
 * b}.
 */
public final class TestLoop {
  public final Exprs pool = new Exprs();
  public final Expr always = pool.truth(true);
  public final Expr n = pool.make(new NodeKind.Local(0), Kind.INT, List.of());
  public final Expr i = pool.variable(Kind.INT);
  public final Memory a = array("a");
  public final Memory b = array("b");

  /** The facts of a loop in which only these accesses may be out of bounds. */
  public static Variant checking(Access... unproved) {
    Set<Origin> origins = Set.copyOf(Arrays.stream(unproved).map(Access::origin).toList());
    return new Variant(origins, Set.of(), Set.of(), Map.of(), Set.of(), Set.of(), false, Set.of());
  }

  public Access load(Memory memory, Expr index) {
    return access(Access.Mode.LOAD, memory, index, pool.variable(Kind.INT));
  }

  public Access store(Memory memory, Expr index, Expr value) {
    return access(Access.Mode.STORE, memory, index, value);
  }

  /** A sum of one term for each iteration, which starts at 0. */
  public Loop.Carried sum(Expr term) {
    Expr current = pool.variable(Kind.INT);
    return new Loop.Carried(current, pool.integer(0), current.plus(term), pool.variable(Kind.INT));
  }

  public Kernel kernel(List<Loop.Carried> sums, Statement... body) {
    Loop root = new Loop(always, i, n, always, sums, List.of(body), new Origin("1", ""));
    return new Kernel(List.of(root), root.body(), sums, Tile.POINT, null);
  }

  private Access access(Access.Mode mode, Memory memory, Expr index, Expr value) {
    Origin origin = new Origin(memory.name() + "[" + index + "]", "");
    return new Access(mode, always, memory, List.of(index), value, origin);
  }

  private Memory array(String name) {
    Layout layout = Layout.ofProgram(pool.variable(Kind.REF), AccessPath.ofRank(1), Element.INT);
    return new Memory(name, layout, List.of(n));
  }
}
