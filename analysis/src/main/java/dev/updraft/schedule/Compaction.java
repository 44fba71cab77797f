package dev.updraft.schedule;

import dev.updraft.ir.Access;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Speeds up a long loop that picks out the rows of one group, where a GPU has too few threads to
 * hide its waits for memory. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) if (label[i] == group) total[group][j] += data[i][j];
 * }</pre>
 *
 * the threads of a work-group share the tests of a strip, and list the iterations that pass in
 * local memory. Each thread that has a point then runs only those, in their order, with the loads
 * of many under way at once. A work-group has one point, or a row of points that all have the same
 * test.
 */
final class Compaction {
  private static final int TESTS_PER_THREAD = 16;
  private static final int STRIP = TESTS_PER_THREAD * WorkGroup.SIZE;
  private static final int LOCAL_BYTES = STRIP * Short.BYTES + WorkGroup.SIZE * Integer.BYTES;
  private static final int PICKED_AT_ONCE = 16;

  /** The code of a longer body would take the device's compiler too long. */
  private static final int LONGEST_BODY = 12;

  private final Loop loop;
  private final Exprs pool;

  /** The loads that the test needs, with which the body starts. */
  private final List<Statement> tests;

  private final List<Statement> guarded;

  private Compaction(Loop loop) {
    this.loop = loop;
    pool = loop.counter().pool();
    tests = loop.body().stream().takeWhile(one -> one.guard().isTrue()).toList();
    guarded = loop.body().subList(tests.size(), loop.body().size());
  }

  /** Finds the first such loop, if only loads come before it. The kernel must not fault. */
  static Optional<Schedule.CompactedStrips> find(
      Kernel kernel, Set<Expr> longLoops, int localBytes) {
    if (kernel.axes().size() > 2 || !kernel.sums().isEmpty() || localBytes < LOCAL_BYTES) {
      return Optional.empty();
    }
    BitSet alongRow = new BitSet();
    kernel.axes().get(0).counter().addVariablesTo(alongRow);
    for (Statement statement : kernel.body()) {
      if (statement instanceof Loop loop && longLoops.contains(loop.counter())) {
        Compaction found = new Compaction(loop);
        return found.picksElements()
            ? Optional.of(new Schedule.CompactedStrips(loop.counter(), !found.differsBy(alongRow)))
            : Optional.empty();
      } else if (!(statement instanceof Access load && load.isLoad())) {
        break;
      } else if (Statements.used(List.of(statement)).intersects(alongRow)) {
        statement.results().forEach(result -> result.addVariablesTo(alongRow));
      }
    }
    return Optional.empty();
  }

  static Kernel apply(Kernel kernel, Schedule.CompactedStrips schedule) {
    Loop row = kernel.axes().get(0);
    WorkGroup group = WorkGroup.of(row.counter().pool());
    Expr member = group.member();
    Substitution own = new Substitution();
    Expr hasPoint = member.equalTo(member.like(0));
    if (schedule.sharesRow()) {
      own.put(row.counter(), WorkGroup.nearest(row, member));
      hasPoint = WorkGroup.has(row, member);
    }
    Expr active = hasPoint.like(1);
    List<Statement> body = new ArrayList<>();
    for (Statement statement : Statements.map(kernel.body(), own)) {
      if (statement instanceof Loop loop && loop.counter().equals(schedule.loop())) {
        active = hasPoint;
        // What all threads have loaded so far may be stored to from here on.
        body.add(group.barrier());
        body.add(new Compaction(loop).inStrips(group, hasPoint));
      } else {
        body.add(statement.guardedBy(statement.guard().and(active)));
      }
    }
    Tile tile = schedule.sharesRow() ? new Tile(WorkGroup.SIZE, 1) : Tile.POINT;
    return new Kernel(kernel.axes(), body, List.of(), tile, group);
  }

  /** Where an iteration is picked. */
  private Expr test() {
    return guarded.get(0).guard();
  }

  /**
   * Whether an iteration that fails the test does nothing, and no other can change the test. Only
   * an equality is taken to pick few.
   */
  private boolean picksElements() {
    if (!loop.isCounted()
        || loop.body().size() > LONGEST_BODY
        || guarded.isEmpty()
        || test().op() != Op.EQ
        || !loop.body().stream().allMatch(Access.class::isInstance)) {
      return false;
    }
    Substitution fails = new Substitution().put(test(), pool.truth(false));
    return independentLoads(loop).containsAll(tests)
        && tests.stream().anyMatch(load -> test().uses(load.results().get(0)))
        && !test().usesAny(loop.carriedVariables())
        && guarded.stream().allMatch(one -> one.guard().implies(test()))
        && loop.carried().stream().allMatch(one -> fails.apply(one.next()).equals(one.current()));
  }

  /** Whether other values of some variables may pick other iterations. */
  private boolean differsBy(BitSet variables) {
    return Statements.used(tests).intersects(variables)
        || Stream.of(test(), loop.guard(), loop.count()).anyMatch(one -> one.usesAny(variables));
  }

  private Loop inStrips(WorkGroup group, Expr hasPoint) {
    Expr strip = pool.variable(Kind.INT);
    Expr first = strip.times(strip.like(STRIP));
    Memory list = group.local(Element.SHORT, STRIP);
    Expr count = pool.variable(Kind.INT);
    List<Statement> body = listing(group, list, first, count);
    List<Loop.Carried> between = new ArrayList<>();
    List<Loop.Carried> within = new ArrayList<>();
    for (Loop.Carried value : loop.carried()) {
      Expr before = pool.variableLike(value.current());
      Expr after = pool.variableLike(value.current());
      between.add(new Loop.Carried(before, value.first(), after, value.result()));
      within.add(new Loop.Carried(value.current(), before, value.next(), after));
    }
    List<Statement> batches =
        LoadBatching.apply(picked(group, list, first, count, hasPoint, within), PICKED_AT_ONCE);
    body.add(withLoadsFirst((Loop) batches.get(0)));
    body.add(batches.get(1));
    Expr all = loop.guard().choose(loop.count(), strip.like(0));
    return group.repeat(strip, WorkGroup.ceilDiv(all, STRIP), between, body);
  }

  /** Lists the places in a strip at which the test holds, and defines their {@code count}. */
  private List<Statement> listing(WorkGroup group, Memory list, Expr first, Expr count) {
    Expr member = group.member();
    Expr last = loop.count().plus(-1).minus(first);
    Expr turn = pool.variable(Kind.INT);
    Loop.Carried before = sum(pool.variable(Kind.INT));
    List<Statement> steps = new ArrayList<>();
    List<Statement> stores = new ArrayList<>();
    Expr own = member.like(0);
    for (int i = 0; i < TESTS_PER_THREAD; i++) {
      Expr place = member.times(member.like(TESTS_PER_THREAD)).plus(i);
      Expr iteration = first.plus(pool.apply(Op.MIN, place, last));
      Substitution there = new Substitution().put(loop.counter(), iteration).rename(tests);
      steps.addAll(Statements.map(tests, there));
      Expr holds = there.apply(test()).and(last.below(place).not());
      stores.add(group.store(list, before.result().plus(own), place).guardedBy(holds));
      own = own.plus(holds.choose(own.like(1), own.like(0)));
    }
    Memory counts = group.local(Element.INT, WorkGroup.SIZE);
    Access other = group.load(counts, turn);
    List<Loop.Carried> sums =
        List.of(
            adding(before, turn.below(member).choose(other.value(), turn.like(0))),
            adding(sum(count), other.value()));
    steps.add(group.store(counts, member, own));
    steps.add(group.barrier());
    steps.add(group.repeat(turn, turn.like(WorkGroup.SIZE), sums, List.of(other)));
    steps.addAll(stores);
    steps.add(group.barrier());
    return steps;
  }

  private Loop.Carried sum(Expr result) {
    Expr current = pool.variable(Kind.INT);
    return new Loop.Carried(current, current.like(0), current, result);
  }

  private static Loop.Carried adding(Loop.Carried sum, Expr term) {
    return new Loop.Carried(sum.current(), sum.first(), sum.current().plus(term), sum.result());
  }

  /** Runs the listed iterations. A turn beyond them repeats the loads of the last, and no more. */
  private Loop picked(
      WorkGroup group,
      Memory list,
      Expr first,
      Expr count,
      Expr hasPoint,
      List<Loop.Carried> carried) {
    Expr turn = pool.variable(Kind.INT);
    Expr counts = turn.below(count).and(hasPoint);
    Access place = group.load(list, pool.apply(Op.MIN, turn, count.plus(-1)));
    Loop holding =
        loop.with(carried, loop.body()).map(new Substitution().put(test(), counts.like(1)));
    List<Statement> ahead = independentLoads(holding);
    Substitution own =
        new Substitution().put(loop.counter(), first.plus(place.value())).rename(loop.body());
    List<Statement> body = new ArrayList<>(List.of(place));
    for (Statement statement : holding.body()) {
      Statement moved = statement.map(own);
      body.add(ahead.contains(statement) ? moved : moved.guardedBy(counts.and(moved.guard())));
    }
    List<Loop.Carried> counted = new ArrayList<>();
    for (Loop.Carried value : holding.carried()) {
      Expr next = counts.choose(own.apply(value.next()), value.current());
      counted.add(new Loop.Carried(value.current(), value.first(), next, value.result()));
    }
    Expr turns = WorkGroup.ceilDiv(count, PICKED_AT_ONCE).times(count.like(PICKED_AT_ONCE));
    return group.repeat(turn, turns, counted, body);
  }

  private static Loop withLoadsFirst(Loop batches) {
    List<Statement> body = independentLoads(batches);
    body.addAll(batches.body().stream().filter(one -> !body.contains(one)).toList());
    return batches.withBody(body);
  }

  /** The loads that need nothing of the body but each other, and whose elements never change. */
  private static List<Statement> independentLoads(Loop loop) {
    Set<Memory> written = Statements.written(loop.body());
    BitSet dependent = loop.carriedVariables();
    List<Statement> loads = new ArrayList<>();
    for (Statement statement : loop.body()) {
      if (statement instanceof Access load
          && !written.contains(load.memory())
          && load.inputs().stream().noneMatch(input -> input.usesAny(dependent))) {
        loads.add(load);
      } else {
        statement.results().forEach(result -> result.addVariablesTo(dependent));
      }
    }
    return loads;
  }
}
