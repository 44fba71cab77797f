package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * Drops the {@code else} from
 *
 * <pre>{@code
 * for (float x : values) if (x < min) min = x; else if (x > max) max = x;
 * }</pre>
 *
 * so that each extreme is a reduction of its own. One only falls and the other only rises. So no
 * element passes both tests, unless they start out crossed. A NaN passes no test.
 */
public final class OppositeExtremes {
  /**
   * A value of the root that only a better candidate replaces.
   *
   * @param loop the counter of the loop that offers the candidates
   * @param beats the comparison within that loop
   */
  private record Extreme(
      Loop.Carried value, Reduction.Order order, Expr loop, Expr candidate, Expr beats) {}

  private OppositeExtremes() {}

  /**
   * {@code values} gives a value at entry, on which the nest then depends, if there is an entry.
   */
  public static Nest separate(Nest nest, Function<Expr, OptionalLong> values) {
    List<Extreme> extremes = new ArrayList<>();
    for (Loop.Carried value : nest.root().carried()) {
      extreme(value, value, nest.root()).ifPresent(extremes::add);
    }
    Nest result = nest;
    for (Extreme low : extremes) {
      for (Extreme high : extremes) {
        if (low.order.least()
            && !high.order.least()
            && low.loop.equals(high.loop)
            && low.candidate.equals(high.candidate)) {
          result = separate(result, low, high, values);
        }
      }
    }
    return result;
  }

  private static Nest separate(
      Nest nest, Extreme low, Extreme high, Function<Expr, OptionalLong> values) {
    Loop root = (Loop) apart(apart(List.of(nest.root()), low, high), high, low).get(0);
    Expr crossed =
        new Reduction.Order(true, low.order.strict() || high.order.strict())
            .beats(high.value.first(), low.value.first());
    if (root.equals(nest.root())
        || !crossed.isKnownAtEntry()
        || crossed.isTrue()
        || values.apply(crossed).orElse(0) != 0) {
      return nest;
    }
    String detail = low.value.current() + " does not start below " + high.value.current();
    return nest.withRoot(
        root, List.of(new Fault(crossed, new Refusal(Refusal.CARRIED_VALUE, detail))));
  }

  /** Follows a value into the inner loop that goes on from it, if there is one. */
  private static Optional<Extreme> extreme(Loop.Carried ofRoot, Loop.Carried value, Loop loop) {
    if (value.current().kind() == Kind.BOOL) {
      return Optional.empty();
    }
    Update update = Update.of(value);
    for (Statement statement : loop.body()) {
      if (statement instanceof Loop inner && inner.results().contains(update.value())) {
        Loop.Carried own = inner.carried().get(inner.results().indexOf(update.value()));
        return own.first().equals(value.current()) ? extreme(ofRoot, own, inner) : Optional.empty();
      }
    }
    if (update.taken().uses(value.current()) && !update.value().uses(value.current())) {
      for (Reduction.Order order : Reduction.Order.ALL) {
        Expr beats = order.beats(update.value(), value.current());
        if (update.taken().implies(beats)) {
          return Optional.of(new Extreme(ofRoot, order, loop.counter(), update.value(), beats));
        }
      }
    }
    return Optional.empty();
  }

  /** Takes the other's comparison out of each value that is set only where the winner's holds. */
  private static List<Statement> apart(List<Statement> code, Extreme winner, Extreme other) {
    Substitution loses = Reduction.Order.losing(other.beats);
    return Statements.rewrite(
        code,
        statement -> {
          if (!(statement instanceof Loop loop) || !loop.counter().equals(winner.loop)) {
            return List.of(statement);
          }
          List<Loop.Carried> carried = new ArrayList<>(loop.carried());
          carried.replaceAll(
              one -> Update.of(one).taken().implies(winner.beats) ? one.map(loses) : one);
          return List.of(loop.with(carried, loop.body()));
        });
  }
}
