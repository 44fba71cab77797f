package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A small nest whose every coefficient, bound and extent is a local that is known at entry. */
public final class RandomNest {
  private static final List<Op> BENDS =
      List.of(
          Op.DIV,
          Op.REM,
          Op.FLOOR_DIV,
          Op.FLOOR_MOD,
          Op.SHR,
          Op.USHR,
          Op.SHL,
          Op.AND,
          Op.OR,
          Op.XOR,
          Op.MIN,
          Op.MAX,
          Op.MUL,
          Op.ABS,
          Op.TO_BYTE,
          Op.TO_CHAR);

  public final List<Long> locals = new ArrayList<>();
  public final Nest nest;

  private final Exprs pool = new Exprs();
  private final Random random;
  private final boolean affine;
  private final List<Memory> memories = new ArrayList<>();
  private final List<Expr> subscripts = new ArrayList<>();

  /** Unless it is affine, it also divides, masks, wraps around and depends on what it loads. */
  public RandomNest(long seed, boolean affine) {
    this.random = new Random(seed);
    this.affine = affine;
    memories.add(memory("a", local(random.nextInt(150, 600))));
    memories.add(memory("b", local(600)));
    memories.add(memory("m", local(random.nextInt(6, 12)), local(600)));
    Loop root = loop(pool.truth(true), List.of(), List.of());
    nest =
        new Nest(
            List.of(),
            root,
            List.of(new Nest.Exit(pool.truth(true), Map.of(), Map.of())),
            memories);
  }

  private Memory memory(String name, Expr... extents) {
    Expr root = pool.variable(Kind.REF);
    Layout layout = Layout.ofProgram(root, AccessPath.ofRank(extents.length), Element.LONG);
    return new Memory(name, layout, List.of(extents));
  }

  private Loop loop(Expr guard, List<Expr> outer, List<Expr> loadedBefore) {
    Expr trips = local(random.nextInt(1, 8));
    if (!outer.isEmpty() && random.nextInt(3) == 0) {
      Expr limit =
          bent(trips.plus(any(outer).times(local(random.nextInt(-1, 2)))), outer, loadedBefore);
      trips = pool.apply(Op.MAX, pool.apply(Op.MIN, limit, local(8)), pool.integer(0));
    }
    Expr counter = pool.variable(Kind.INT);
    List<Expr> counters = new ArrayList<>(outer);
    counters.add(counter);
    List<Expr> loaded = new ArrayList<>(loadedBefore);
    List<Statement> body = new ArrayList<>();
    int known = subscripts.size();
    for (int left = random.nextInt(3); left >= 0; left--) {
      Expr when = random.nextInt(4) == 0 ? condition(counters, loaded) : pool.truth(true);
      if (counters.size() < 3 && random.nextInt(3) == 0) {
        body.add(loop(when, counters, loaded));
      } else if (left > 0 && random.nextInt(4) > 0) {
        Expr value = pool.variable(Kind.LONG);
        body.add(access(Access.Mode.LOAD, when, counters, loaded, value));
        loaded.add(when.choose(value, value.like(0)));
      } else {
        Expr value = loaded.stream().reduce(counter.as(Kind.LONG), Expr::plus);
        body.add(access(Access.Mode.STORE, when, counters, loaded, value));
      }
    }
    subscripts.subList(known, subscripts.size()).clear();
    return new Loop(
        guard, counter, trips, pool.truth(true), List.of(), body, new Origin("for", ""));
  }

  private Access access(
      Access.Mode mode, Expr guard, List<Expr> counters, List<Expr> loaded, Expr value) {
    Memory memory = any(memories);
    Expr index;
    if (subscripts.isEmpty() || random.nextInt(3) == 0) {
      index = local(random.nextInt(20, 200));
      for (Expr counter : counters) {
        int bound = any(List.of(2, 9, 40));
        index = index.plus(counter.times(local(random.nextInt(-bound / 2, bound + 1))));
      }
      index = bent(index, counters, loaded);
      subscripts.add(index);
    } else {
      index = any(subscripts).plus(random.nextBoolean() ? 0 : random.nextInt(-3, 4));
    }
    List<Expr> place =
        memory.extents().size() == 1 ? List.of(index) : List.of(any(counters), index);
    return new Access(mode, guard, memory, place, value, new Origin(memory.name() + place, ""));
  }

  private Expr condition(List<Expr> counters, List<Expr> loaded) {
    Expr left = bent(any(counters).times(local(random.nextInt(1, 3))), counters, loaded);
    Expr right = local(random.nextInt(6));
    right = random.nextBoolean() ? right : right.minus(any(counters));
    Expr test = random.nextInt(3) == 0 ? left.equalTo(right) : left.below(right);
    test = random.nextBoolean() ? test : test.not();
    return switch (random.nextInt(6)) {
      case 0 -> test.and(condition(counters, loaded));
      case 1 -> test.or(condition(counters, loaded));
      default -> test;
    };
  }

  private Expr bent(Expr value, List<Expr> counters, List<Expr> loaded) {
    if (affine || random.nextBoolean()) {
      return value;
    }
    Op op = any(BENDS);
    Expr other = local(any(List.of(1, 2, 3, 7, 15, 33, -2, Integer.MAX_VALUE)));
    Expr data = loaded.isEmpty() ? any(counters) : any(loaded).as(Kind.INT);
    Expr moved = value.minus(local(any(List.of(0, 0, 3, 100, Integer.MIN_VALUE + 50))));
    Expr result =
        switch (random.nextInt(6)) {
          case 0 -> value.plus(pool.apply(Op.AND, data, local(3)));
          case 1 -> condition(counters, loaded).choose(value, value.plus(any(counters)));
          case 2 -> op.arity() == 1 ? pool.apply(op, data) : pool.apply(op, moved, data);
          default -> op.arity() == 1 ? pool.apply(op, moved) : pool.apply(op, moved, other);
        };
    return bent(random.nextBoolean() ? result : result.plus(value), counters, loaded);
  }

  private Expr local(long value) {
    locals.add(value);
    return pool.named(
        pool.make(new NodeKind.Local(locals.size() - 1), Kind.INT, List.of()), "" + value);
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
