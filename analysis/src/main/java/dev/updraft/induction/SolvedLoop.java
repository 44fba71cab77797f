package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A loop that runs until a test fails, turned into one with a counter. In
 *
 * <pre>{@code
 * while (read != end) out[write++] = in[read++];
 * }</pre>
 *
 * both indices become their first value plus the counter, and the trips are {@code end - read}.
 */
public final class SolvedLoop {
  private final List<Statement> before = new ArrayList<>();
  private final List<Substitution> rewrites = new ArrayList<>();
  private final List<TripCount> bounds = new ArrayList<>();
  private final Substitution inRange = new Substitution();
  private Loop loop;

  /** For a loop that tests first: the values as the test fails. */
  private @Nullable Substitution atEnd;

  /**
   * Solves a loop that has no trips yet.
   *
   * @param given values for variables that were taken out of the loop, which it no longer holds
   */
  public SolvedLoop(Loop raw, Substitution given) {
    loop = withoutNarrowing(raw);
    rewrites.add(given);
    boolean found = true;
    while (found) {
      found = removeInductions();
    }
    findBounds(Op.LT);
    if (bounds.isEmpty()) {
      findBounds(Op.EQ);
    }
    if (!bounds.isEmpty()) {
      count();
    }
  }

  /** The checks that the trip count needs. */
  public List<Statement> before() {
    return List.copyOf(before);
  }

  /** The loop with its trips, if they were found, and without its induction variables. */
  public Loop loop() {
    return loop;
  }

  /** Whether a condition of the raw loop can hold in an iteration that the count lets go on. */
  public boolean mayHoldEarly(Expr condition) {
    Expr solved = solved(condition);
    for (TripCount bound : bounds) {
      solved = solved.and(bound.continues());
    }
    return !solved.isFalse();
  }

  /** Works out what expressions of the raw loop were in the iteration that left it. */
  public ExitValues exitValues(List<Expr> raw) {
    return new ExitValues(loop, this::solved, inRange, atEnd, raw);
  }

  /**
   * What a value of the raw loop is as an iteration starts, once the loop has run just the
   * iterations before it.
   */
  public Expr atStartOf(Expr iteration, Expr raw) {
    Substitution values = new Substitution().put(loop.counter(), iteration);
    loop.carried().forEach(value -> values.put(value.current(), value.result()));
    return values.apply(solved(raw));
  }

  private Expr solved(Expr raw) {
    Expr value = raw;
    for (Substitution rewrite : rewrites) {
      value = rewrite.apply(value);
    }
    return value;
  }

  /** A short or a byte that counts is an int, as long as it does not wrap around. */
  private static Loop withoutNarrowing(Loop raw) {
    List<Loop.Carried> carried = new ArrayList<>();
    List<Statement> body = new ArrayList<>(raw.body());
    for (Loop.Carried value : raw.carried()) {
      Expr next = value.next();
      Op op = next.op();
      boolean tested =
          Statements.parts(List.of(raw.again())).stream()
              .anyMatch(test -> test.op() == Op.LT && test.operands().contains(value.current()));
      if ((op == Op.TO_BYTE || op == Op.TO_CHAR || op == Op.TO_SHORT)
          && tested
          && Polynomial.difference(next.operand(0), value.current()).isConstant()) {
        Refusal wraps = new Refusal(Refusal.NOT_COUNTED, value.current() + " wraps around");
        body.add(new Fault(raw.again().and(next.equalTo(next.operand(0)).not()), wraps));
        next = next.operand(0);
      }
      carried.add(new Loop.Carried(value.current(), value.first(), next, value.result()));
    }
    return raw.with(carried, body);
  }

  private boolean removeInductions() {
    BitSet varying = loop.varying();
    Substitution closed = new Substitution();
    List<Loop.Carried> rest = new ArrayList<>();
    List<Statement> body = new ArrayList<>(loop.body());
    for (Loop.Carried value : loop.carried()) {
      Expr form = closedForm(value, varying);
      if (form == null) {
        form = polynomialForm(value, varying, body);
      }
      if (form == null) {
        rest.add(value);
      } else {
        closed.put(value.current(), form);
      }
    }
    rewrites.add(closed);
    loop = loop.with(rest, body).map(closed);
    return !closed.isEmpty();
  }

  private @Nullable Expr closedForm(Loop.Carried value, BitSet varying) {
    Expr counter = loop.counter();
    if (value.next().equals(value.current())) {
      return value.first();
    }
    if (value.current().kind().isInteger()) {
      Expr step = Polynomial.difference(value.next(), value.current());
      if (!step.usesAny(varying)) {
        return value.first().plus(counter.as(step.kind()).times(step));
      }
    }
    // Such as previous = i: what the iteration before computed from its counter alone.
    Expr any = counter.pool().variable(Kind.INT);
    Expr next = withoutIdleArm(value, varying);
    if (!next.replace(counter, any).usesAny(varying)) {
      Expr previous = next.replace(counter, counter.plus(-1));
      Expr first = previous.replace(counter, counter.like(0));
      if (!first.isKnownAtEntry() || !isClaimed(first)) {
        return counter.like(0).below(counter).choose(previous, value.first());
      }
      // The thread claimed its current index before the loop's header. The later ones follow it
      // unless another thread has claimed one since.
      before.add(new Fault(first.equalTo(value.first()).not(), Refusal.overtaken()));
      return previous;
    }
    return null;
  }

  /**
   * The next value of a variable that either all iterations set or none does, as where an inner
   * loop sets it. If none does, it keeps its first value.
   */
  private static Expr withoutIdleArm(Loop.Carried value, BitSet varying) {
    Expr next = value.next();
    if (!next.isChoice() || next.operand(0).usesAny(varying)) {
      return next;
    }
    UnaryOperator<Expr> idle = arm -> arm.equals(value.current()) ? value.first() : arm;
    return next.operand(0).choose(idle.apply(next.operand(1)), idle.apply(next.operand(2)));
  }

  private static boolean isClaimed(Expr value) {
    return Statements.parts(List.of(value)).stream()
        .anyMatch(part -> part.nodeKind() instanceof NodeKind.Claim);
  }

  /** A sum that the body does not use is left to be a reduction. {@code checks} may get a fault. */
  private @Nullable Expr polynomialForm(
      Loop.Carried value, BitSet varying, List<Statement> checks) {
    Expr current = value.current();
    if (!current.kind().isInteger() || !current.usesAny(Statements.used(loop.body()))) {
      return null;
    }
    Expr step = Polynomial.difference(value.next(), current);
    PolynomialCounters.Sum sum = PolynomialCounters.sum(step, loop.counter(), varying).orElse(null);
    if (sum == null) {
      return null;
    }
    Refusal wraps = new Refusal(Refusal.NOT_COUNTED, "the step of " + current + " wraps around");
    if (!sum.wraps().isFalse()) {
      checks.add(new Fault(loop.again().and(sum.wraps()), wraps));
    }
    return value.first().plus(sum.value());
  }

  private void findBounds(Op comparison) {
    BitSet varying = loop.varying();
    for (Expr test : Statements.parts(List.of(loop.again()))) {
      boolean holds = test.op() == comparison && loop.again().implies(test);
      if (holds || (test.op() == comparison && loop.again().implies(test.not()))) {
        TripCount.of(test, holds, loop.counter(), varying).ifPresent(bounds::add);
      }
      if (comparison == Op.EQ && !bounds.isEmpty()) {
        return;
      }
    }
  }

  private void count() {
    Exprs pool = loop.counter().pool();
    Expr trips = bounds.get(0).count();
    Expr continues = pool.truth(true);
    Refusal wraps =
        new Refusal(
            Refusal.NOT_COUNTED,
            "the counter of the loop at " + loop.origin().text() + " wraps or misses its limit");
    for (TripCount bound : bounds) {
      before.add(new Fault(loop.guard().and(bound.invalid()), wraps));
      trips = trips.equals(bound.count()) ? trips : pool.apply(Op.MIN, trips, bound.count());
      continues = continues.and(bound.continues());
    }
    Expr stops = continues.not();
    boolean testsFirst = loop.body().stream().allMatch(step -> step.guard().and(stops).isFalse());
    Expr again = loop.again().given(continues);
    if (testsFirst) {
      atEnd = valuesAtEnd(trips);
      bounds.forEach(bound -> inRange.put(bound.test(), pool.truth(bound.holds())));
    }
    Loop counted =
        new Loop(
            loop.guard(),
            loop.counter(),
            testsFirst ? trips : trips.plus(1),
            again,
            loop.carried(),
            loop.body(),
            loop.origin());
    loop = counted.map(inRange);
  }

  private Substitution valuesAtEnd(Expr trips) {
    Substitution values = new Substitution().put(loop.counter(), trips);
    loop.carried().forEach(value -> values.put(value.current(), value.result()));
    for (Statement skipped : loop.body()) {
      skipped.results().forEach(result -> values.put(result, result.like(0)));
    }
    if (bounds.size() == 1) {
      values.put(bounds.get(0).test(), trips.pool().truth(!bounds.get(0).holds()));
    }
    return values;
  }
}
