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
 * Speeds up a long loop that picks out some elements by a test, where a GPU has too few threads to
 * hide its waits for memory. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) if (label[i] == group) total[group][j] += data[i][j];
 * }</pre>
 *
 * a thread first lists the iterations of a strip that pass the test, and then runs only those, in
 * their order. Both steps issue the loads of many iterations at once, and so wait once for them
 * all.
 */
final class Compaction {
  private static final int TESTS_AT_ONCE = 32;
  private static final int PICKED_AT_ONCE = 16;

  /** The code of a longer body would take the device's compiler too long. */
  private static final int LONGEST_BODY = 12;

  private final Loop loop;
  private final Exprs pool;
  private final WorkGroup code;

  /** The loads that the test needs, with which the body starts. */
  private final List<Statement> tests;

  private Compaction(Loop loop) {
    this.loop = loop;
    pool = loop.counter().pool();
    code = WorkGroup.of(pool);
    tests = loop.body().stream().takeWhile(one -> one.guard().isTrue()).toList();
  }

  /** The list takes two bytes of private memory for each iteration of a {@code strip}. */
  static Optional<Schedule.CompactedStrips> find(Kernel kernel, Set<Expr> longLoops, int strip) {
    return kernel.body().stream()
        .filter(one -> one instanceof Loop loop && longLoops.contains(loop.counter()))
        .map(Loop.class::cast)
        .filter(loop -> new Compaction(loop).picksElements())
        .findFirst()
        .map(loop -> new Schedule.CompactedStrips(loop.counter(), strip));
  }

  static Kernel apply(Kernel kernel, Schedule.CompactedStrips schedule) {
    return kernel.withBody(
        Statements.rewrite(
            kernel.body(),
            one ->
                one instanceof Loop loop && loop.counter().equals(schedule.loop())
                    ? new Compaction(loop).inStrips(schedule.length())
                    : List.of(one)));
  }

  private List<Statement> guarded() {
    return loop.body().subList(tests.size(), loop.body().size());
  }

  /** Where an iteration is picked. */
  private Expr test() {
    return guarded().get(0).guard();
  }

  /** Whether an iteration that fails the test does nothing, and no other can change the test. */
  private boolean picksElements() {
    if (!loop.isCounted()
        || loop.body().size() > LONGEST_BODY
        || guarded().isEmpty()
        || !loop.body().stream().allMatch(Access.class::isInstance)) {
      return false;
    }
    Substitution fails = new Substitution().put(test(), pool.truth(false));
    return independentLoads(loop).containsAll(tests)
        && tests.stream().anyMatch(load -> test().uses(load.results().get(0)))
        && !test().usesAny(loop.carriedVariables())
        && guarded().stream().allMatch(one -> one.guard().implies(test()))
        && loop.carried().stream().allMatch(one -> fails.apply(one.next()).equals(one.current()));
  }

  private List<Statement> inStrips(int length) {
    int atOnce = Math.min(PICKED_AT_ONCE, length / 2);
    StripMining strips = new StripMining(code, loop, length);
    Expr first = strips.start(strips.strip);
    Memory list =
        Memory.temporary(
            "picked",
            Memory.Storage.PRIVATE,
            pool.variable(Kind.REF),
            Element.SHORT,
            List.of(pool.integer(length)));
    Loop listing = listing(list, first);
    Expr count = listing.results().get(0);
    Expr batches = pool.apply(Op.DIV, count.plus(atOnce - 1), count.like(atOnce));
    return List.copyOf(
        strips.loops(
            picked(list, first, count),
            one -> {
              List<Statement> strip = inBatches(listing, Math.min(TESTS_AT_ONCE, length));
              strip.addAll(inBatches(one.withTrips(batches.times(count.like(atOnce))), atOnce));
              return strip;
            },
            strips.from(strips.start(strips.count()))));
  }

  /** Lists the places in a strip at which the test holds. Its result is their number. */
  private Loop listing(Memory list, Expr first) {
    Expr place = pool.variable(Kind.INT);
    Expr count = pool.variable(Kind.INT);
    Substitution own = new Substitution().put(loop.counter(), first.plus(place)).rename(tests);
    Expr holds = own.apply(test());
    List<Statement> body = new ArrayList<>(Statements.map(tests, own));
    body.add(code.store(list, count, place).guardedBy(holds));
    Expr next = count.plus(holds.choose(count.like(1), count.like(0)));
    Loop.Carried listed = new Loop.Carried(count, count.like(0), next, pool.variable(Kind.INT));
    // The strip is whole, but a constant would have the compiler write all its tests out.
    Expr length = pool.apply(Op.MIN, list.extents().get(0), loop.count().minus(first));
    return code.repeat(place, length, List.of(listed), body);
  }

  /** Runs the listed iterations. A turn beyond them repeats the loads of the last, and no more. */
  private Loop picked(Memory list, Expr first, Expr count) {
    Expr turn = pool.variable(Kind.INT);
    Expr isListed = turn.below(count);
    Access place = code.load(list, pool.apply(Op.MIN, turn, count.plus(-1)));
    // The test itself may be the variable that one of its loads defines.
    Substitution holds = new Substitution().put(test(), pool.truth(true));
    Loop holding =
        loop.withBody(
            Stream.concat(tests.stream(), Statements.map(guarded(), holds).stream()).toList());
    List<Statement> ahead = independentLoads(holding);
    Substitution own =
        new Substitution().put(loop.counter(), first.plus(place.value())).rename(loop.body());
    List<Statement> body = new ArrayList<>(List.of(place));
    for (Statement statement : holding.body()) {
      Statement moved = statement.map(own);
      body.add(ahead.contains(statement) ? moved : moved.guardedBy(isListed.and(moved.guard())));
    }
    List<Loop.Carried> carried = new ArrayList<>();
    for (Loop.Carried value : holding.carried()) {
      Expr next = isListed.choose(own.apply(value.next()), value.current());
      carried.add(new Loop.Carried(value.current(), value.first(), next, value.result()));
    }
    return code.repeat(turn, count, carried, body);
  }

  private static List<Statement> inBatches(Loop loop, int length) {
    List<Statement> loops = new ArrayList<>(LoadBatching.apply(loop, length));
    Loop batches = (Loop) loops.get(0);
    List<Statement> body = independentLoads(batches);
    body.addAll(batches.body().stream().filter(one -> !body.contains(one)).toList());
    loops.set(0, batches.withBody(body));
    return loops;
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
