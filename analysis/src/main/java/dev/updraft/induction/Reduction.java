package dev.updraft.induction;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carried values whose iterations can run in groups, each from a neutral start. */
sealed interface Reduction {
  /** The carried values of a group, with {@code first} neutral and {@code result} new. */
  List<Loop.Carried> partial();

  /** Replaces each original result by its value, given the results of {@link #partial}. */
  void finish(Substitution results);

  /** The merged result of two groups. It does not depend on which group's iterations came first. */
  List<Expr> merge(List<Expr> left, List<Expr> right);

  /**
   * As in {@code sum += a[i]}. A sum that is cut to a byte or a short is cut once, at the end.
   *
   * @param entered where the loop runs at all
   */
  record Operator(Op op, Loop.Carried original, Loop.Carried own, Expr entered)
      implements Reduction {
    static Operator of(Op op, Loop.Carried value, Expr chain, Expr entered) {
      Expr current = value.current();
      Expr result = current.pool().variable(current.kind());
      return new Operator(
          op, value, new Loop.Carried(current, neutral(op, current), chain, result), entered);
    }

    @Override
    public List<Loop.Carried> partial() {
      return List.of(own);
    }

    @Override
    public void finish(Substitution results) {
      Exprs pool = entered.pool();
      Expr whole = pool.apply(op, original.first(), own.result());
      if (!own.next().equals(original.next())) {
        Expr cut = pool.make(original.next().nodeKind(), whole.kind(), List.of(whole));
        whole = entered.choose(cut, original.first());
      }
      results.put(original.result(), whole);
    }

    @Override
    public List<Expr> merge(List<Expr> left, List<Expr> right) {
      return List.of(left.get(0).pool().apply(op, left.get(0), right.get(0)));
    }
  }

  /** The comparison by which a candidate replaces the best value so far. */
  record Order(boolean least, boolean strict) {
    static final List<Order> ALL =
        List.of(
            new Order(true, true),
            new Order(true, false),
            new Order(false, true),
            new Order(false, false));

    /** Makes a result of {@link #beats} false. That is a comparison, or the opposite of one. */
    static Substitution losing(Expr beats) {
      boolean isOpposite = beats.isChoice();
      return new Substitution()
          .put(isOpposite ? beats.operand(0) : beats, beats.pool().truth(isOpposite));
    }

    Expr beats(Expr candidate, Expr best) {
      Op op = strict ? Op.LT : Op.LE;
      return least
          ? best.pool().apply(op, candidate, best)
          : best.pool().apply(op, best, candidate);
    }
  }

  /**
   * Values that one iteration sets together, as in {@code if (a[i] < best) { best = a[i]; at = i;
   * }}. Without an order, the last iteration that sets them wins.
   *
   * @param originals the compared one first
   * @param partial as many, and then the counter of the winning iteration, or -1
   */
  record Pick(@Nullable Order order, List<Loop.Carried> originals, List<Loop.Carried> partial)
      implements Reduction {

    static Pick of(@Nullable Order order, List<Loop.Carried> values, Expr taken, Expr counter) {
      Exprs pool = counter.pool();
      List<Loop.Carried> partial = new ArrayList<>();
      for (Loop.Carried value : values) {
        Expr current = value.current();
        Expr first =
            order != null && partial.isEmpty()
                ? neutral(order.least() ? Op.MIN : Op.MAX, current)
                : current.like(0);
        partial.add(new Loop.Carried(current, first, value.next(), pool.variable(current.kind())));
      }
      Expr when = pool.variable(Kind.INT);
      partial.add(
          new Loop.Carried(
              when, when.like(-1), taken.choose(counter, when), pool.variable(Kind.INT)));
      return new Pick(order, values, partial);
    }

    @Override
    public void finish(Substitution results) {
      Expr when = partial.get(originals.size()).result();
      Expr taken = when.like(-1).below(when);
      if (order != null) {
        taken = taken.and(order.beats(partial.get(0).result(), originals.get(0).first()));
      }
      for (int i = 0; i < originals.size(); i++) {
        Loop.Carried original = originals.get(i);
        results.put(original.result(), taken.choose(partial.get(i).result(), original.first()));
      }
    }

    @Override
    public List<Expr> merge(List<Expr> left, List<Expr> right) {
      Expr leftWhen = left.get(originals.size());
      Expr rightWhen = right.get(originals.size());
      Expr later = leftWhen.below(rightWhen);
      Expr wins = later;
      if (order != null) {
        Expr better =
            later.choose(
                order.beats(right.get(0), left.get(0)),
                order.beats(left.get(0), right.get(0)).not());
        Expr none = leftWhen.like(0);
        wins = rightWhen.below(none).not().and(leftWhen.below(none).or(better));
      }
      List<Expr> merged = new ArrayList<>();
      for (int i = 0; i < left.size(); i++) {
        merged.add(wins.choose(right.get(i), left.get(i)));
      }
      return merged;
    }
  }

  private static Expr neutral(Op op, Expr like) {
    if (like.kind().isInteger()) {
      long most = like.kind() == Kind.INT ? Integer.MAX_VALUE : Long.MAX_VALUE;
      return like.like(
          switch (op) {
            case MUL -> 1;
            case AND -> -1;
            case MIN -> most;
            case MAX -> ~most;
            default -> 0;
          });
    }
    double value =
        switch (op) {
          case MUL -> 1;
          case MIN -> Double.POSITIVE_INFINITY;
          case MAX -> Double.NEGATIVE_INFINITY;
          default -> -0.0;
        };
    return like.like(
        like.kind() == Kind.FLOAT ? Arithmetic.bits((float) value) : Arithmetic.bits(value));
  }
}
