package dev.updraft.schedule;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A loop whose carried values are lanes: they never meet, and each does the same work on
 * neighbouring elements. That is what a vector accumulator is lifted to, and what unrolling by hand
 * gives:
 *
 * <pre>{@code
 * for (int j = 0; j < n; j += 2) {
 *   even += a[j] * x[j];
 *   odd += a[j + 1] * x[j + 1];
 * }
 * }</pre>
 *
 * This class rewrites it as the loop of one lane, whose number is a variable.
 */
final class LaneLoop {
  /** Ends a merge of lanes that turn out to differ. */
  private static final class Unlike extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unlike() {
      super(null, null, false, false);
    }
  }

  private final Loop loop;
  private final BitSet varying;
  private final BitSet currents;
  private final Map<Expr, Access> loads = new HashMap<>();
  private final Map<Expr, Integer> shapes = new HashMap<>();
  private final Map<List<Object>, Integer> shapeNumbers = new HashMap<>();
  private final Function<Expr, Polynomial.Split> splitter = Polynomial.splitter();

  /** The carried values of each accumulator, by lane. */
  private final List<List<Loop.Carried>> accumulators;

  LaneLoop(Loop loop) {
    this.loop = loop;
    varying = loop.varying();
    currents = loop.carriedVariables();
    for (Statement statement : loop.body()) {
      if (statement instanceof Access load && load.isLoad()) {
        loads.put(load.value(), load);
      }
    }
    Map<Integer, List<Loop.Carried>> byShape = new LinkedHashMap<>();
    for (Loop.Carried value : loop.carried()) {
      byShape.computeIfAbsent(shape(value.next()), key -> new ArrayList<>()).add(value);
    }
    accumulators = List.copyOf(byShape.values());
  }

  List<List<Loop.Carried>> accumulators() {
    return accumulators;
  }

  /** The number of lanes, or 0 if the accumulators do not agree on it. */
  int lanes() {
    int lanes = accumulators.isEmpty() ? 0 : accumulators.get(0).size();
    return accumulators.stream().allMatch(one -> one.size() == lanes) ? lanes : 0;
  }

  /** The loop of one lane, which carries one value for each accumulator, if the lanes are alike. */
  Optional<Loop> ofLane(Expr lane) {
    if (!loop.isCounted()
        || !Statements.written(loop.body()).isEmpty()
        || Statements.used(loop.body()).intersects(currents)) {
      return Optional.empty();
    }
    Merger merger = new Merger(lane);
    List<Loop.Carried> carried = new ArrayList<>();
    try {
      accumulators.forEach(lanes -> carried.add(merger.merge(lanes)));
    } catch (Unlike e) {
      return Optional.empty();
    }
    return Optional.of(loop.with(carried, needed(merger.body, carried)));
  }

  /** Equal for expressions that differ only in their loads' subscripts and their invariants. */
  private int shape(Expr expr) {
    Integer known = shapes.get(expr);
    if (known == null) {
      List<Object> key = new ArrayList<>(List.of(expr.kind()));
      Access load = loads.get(expr);
      if (load != null) {
        key.add(load.memory());
      } else if (expr.isVariable() && expr.usesAny(currents)) {
        key.add("carried");
      } else if (expr.usesAny(varying)) {
        key.add(expr.nodeKind());
        expr.operands().forEach(operand -> key.add(shape(operand)));
      }
      known = shapeNumbers.computeIfAbsent(key, fresh -> shapeNumbers.size());
      shapes.put(expr, known);
    }
    return known;
  }

  /** The statements that define the next values of what a loop carries. */
  private static List<Statement> needed(List<Statement> body, List<Loop.Carried> carried) {
    BitSet used = new BitSet();
    carried.forEach(value -> value.next().addVariablesTo(used));
    return Statements.slice(body, used);
  }

  /** Makes one expression out of those of all lanes, which have the same shape. */
  private final class Merger {
    final List<Statement> body = new ArrayList<>(loop.body());
    private final Expr lane;
    private final Exprs pool;
    private final Map<List<Expr>, Expr> merged = new HashMap<>();

    Merger(Expr lane) {
      this.lane = lane;
      this.pool = lane.pool();
    }

    Loop.Carried merge(List<Loop.Carried> lanes) {
      Expr current = pool.variableLike(lanes.get(0).current());
      merged.put(lanes.stream().map(Loop.Carried::current).toList(), current);
      return new Loop.Carried(
          current,
          select(lanes.stream().map(Loop.Carried::first).toList()),
          of(lanes.stream().map(Loop.Carried::next).toList()),
          pool.variableLike(current));
    }

    private Expr of(List<Expr> lanes) {
      Expr result = merged.get(lanes);
      if (result == null) {
        result = compute(lanes);
        merged.put(lanes, result);
      }
      return result;
    }

    private Expr compute(List<Expr> lanes) {
      Expr first = lanes.get(0);
      if (!first.usesAny(currents) && lanes.stream().allMatch(first::equals)) {
        return first;
      } else if (!first.usesAny(varying)) {
        return select(lanes);
      } else if (loads.containsKey(first)) {
        return load(lanes.stream().map(value -> Objects.requireNonNull(loads.get(value))).toList());
      } else if (first.isVariable()) {
        throw new Unlike();
      }
      List<Expr> operands = new ArrayList<>();
      for (int i = 0; i < first.operands().size(); i++) {
        int position = i;
        operands.add(of(lanes.stream().map(one -> one.operand(position)).toList()));
      }
      return pool.make(first.nodeKind(), first.kind(), operands);
    }

    private Expr load(List<Access> lanes) {
      Access first = lanes.get(0);
      List<Expr> subscripts = new ArrayList<>();
      for (int i = 0; i < first.subscripts().size(); i++) {
        Polynomial.Split base = splitter.apply(first.subscripts().get(i));
        List<Expr> distances = new ArrayList<>();
        for (Access other : lanes) {
          Polynomial.Split split = splitter.apply(other.subscripts().get(i));
          if (!split.rest().equals(base.rest()) || !other.guard().equals(first.guard())) {
            throw new Unlike();
          }
          distances.add(lane.like(split.constant() - base.constant()));
        }
        subscripts.add(first.subscripts().get(i).plus(select(distances)));
      }
      Expr value = pool.variable(first.value().kind());
      body.add(
          new Access(
              first.mode(), first.guard(), first.memory(), subscripts, value, first.origin()));
      return value;
    }

    /** Each lane's own of some values that the loop does not change. */
    private Expr select(List<Expr> values) {
      Expr step = values.get(1);
      if (step.kind() == Kind.INT
          && step.isConstant()
          && IntStream.range(0, values.size()).allMatch(i -> values.get(i).is(i * step.bits()))) {
        return lane.times(step);
      }
      Expr chosen = values.get(0);
      for (int i = 1; i < values.size(); i++) {
        chosen = lane.equalTo(lane.like(i)).choose(values.get(i), chosen);
      }
      return chosen;
    }
  }
}
