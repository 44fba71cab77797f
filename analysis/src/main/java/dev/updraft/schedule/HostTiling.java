package dev.updraft.schedule;

import dev.updraft.bind.Variant;
import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.optimise.Hoisting;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Unroll-and-jam for the host's threads. In
 *
 * <pre>{@code
 * for (int j = 0; j < n; j++)
 *   for (int k = 0; k < n; k++) c[j] += a[k] * b[k][j];
 * }</pre>
 *
 * each addition waits for the one before, and each load uses one element of a cache line. HotSpot
 * mends neither. So eight neighbouring iterations of {@code j} run their loops over {@code k} as
 * one, and a second loop takes the iterations that are left. Each sum keeps its order.
 */
final class HostTiling {
  /** So many doubles fill a cache line. */
  private static final int FOR_CACHE_LINES = 8;

  /** So many sums hide the latency of an addition. */
  private static final int FOR_LATENCY = 4;

  /** A larger loop runs out of registers, and takes the JIT longer than it saves. */
  private static final int MOST_STATEMENTS = 112;

  /** The JIT unrolls a loop with so few constant trips, which leaves nothing to gain. */
  private static final int FEW_TRIPS = 16;

  /** Up to this stride, as between complex numbers or pixels, accesses share cache lines. */
  private static final int NEAR = 4;

  private final Variant variant;
  private boolean changed;

  private HostTiling(Variant variant) {
    this.variant = variant;
  }

  /**
   * Tiles the deepest parallel loops that gain, or else the root.
   *
   * @param kernel has the root as its only axis
   * @param threads the root keeps at least so many iterations, if it has them
   */
  static Kernel apply(Kernel kernel, Variant variant, int threads) {
    HostTiling tiling = new HostTiling(variant);
    List<Statement> body = tiling.block(kernel.body());
    if (tiling.changed || !kernel.sums().isEmpty()) {
      return kernel.withBody(body);
    }
    return tiling.tileRoot(kernel.axes().get(0).withBody(body), threads).orElse(kernel);
  }

  private List<Statement> block(List<Statement> body) {
    List<Statement> result = new ArrayList<>();
    for (Statement statement : body) {
      result.addAll(statement instanceof Loop loop ? inner(loop) : List.of(statement));
    }
    return result;
  }

  private List<Statement> inner(Loop loop) {
    List<Statement> body = block(loop.body());
    if (!body.equals(loop.body())) {
      return List.of(loop.withBody(body));
    }
    Optional<List<Statement>> tiled =
        isParallel(loop) ? tile(loop) : interchanged(loop).flatMap(this::tile);
    changed |= tiled.isPresent();
    return tiled.orElse(List.of(loop));
  }

  private boolean isParallel(Loop loop) {
    return variant.parallel().contains(loop.counter()) && loop.carried().isEmpty();
  }

  /**
   * Brings a parallel loop that walks down columns out of the serial loop around it, if that one
   * walks along the rows. Binding has proved its iterations independent for all values of the
   * serial counter.
   */
  private Optional<Loop> interchanged(Loop serial) {
    List<Statement> body = serial.body();
    if (body.isEmpty()
        || !(body.get(body.size() - 1) instanceof Loop parallel)
        || !isParallel(parallel)
        || !serial.isCounted()
        || !serial.carried().isEmpty()
        || parallel.guard().usesAny(serial.varying())
        || parallel.count().usesAny(serial.varying())
        || !jumps(parallel.body(), parallel.counter(), serial.counter())) {
      return Optional.empty();
    }
    Set<Memory> written = Statements.written(body);
    List<Statement> steps = new ArrayList<>(body.subList(0, body.size() - 1));
    if (!steps.stream()
        .allMatch(one -> one instanceof Access load && !written.contains(load.memory()))) {
      return Optional.empty();
    }
    steps.addAll(parallel.body());
    return Optional.of(parallel.withBody(Hoisting.everywhere(List.of(serial.withBody(steps)))));
  }

  private Optional<List<Statement>> tile(Loop loop) {
    int width = width(loop);
    if (width == 1) {
      return Optional.empty();
    }
    Expr tile = fresh(loop.counter());
    Expr tiles = tile.pool().apply(Op.DIV, loop.count(), tile.like(width));
    Expr tiled = tiles.times(tile.like(width));
    return jam(loop, tile.times(tile.like(width)), width)
        .map(
            jammed ->
                List.of(
                    counted(loop, loop.guard(), tile, tiles, jammed),
                    part(loop, loop.guard(), tiled, loop.count().minus(tiled))));
  }

  /** Each iteration of the new root takes one tile, or one iteration where the root has few. */
  private Optional<Kernel> tileRoot(Loop root, int threads) {
    int width = width(root);
    if (width == 1) {
      return Optional.empty();
    }
    Expr tile = fresh(root.counter());
    Expr trips = root.count();
    Expr step =
        trips.below(tile.like((long) width * threads)).choose(tile.like(1), tile.like(width));
    Expr tiles = tile.pool().apply(Op.DIV, trips.plus(-1), step).plus(1);
    Expr first = tile.times(step);
    Expr own = tile.pool().apply(Op.MIN, step, trips.minus(first));
    Expr isFull = own.equalTo(tile.like(width));
    return jam(root, first, width)
        .map(
            jammed -> {
              List<Statement> body = new ArrayList<>();
              jammed.forEach(one -> body.add(one.guardedBy(isFull.and(one.guard()))));
              body.add(part(root, isFull.not(), first, own));
              Expr count = tile.like(0).below(trips).choose(tiles, tile.like(0));
              Loop axis = counted(root, root.guard(), tile, count, body);
              return new Kernel(List.of(axis), body, List.of(), Tile.POINT, null);
            });
  }

  /** How many iterations of a parallel loop are to run as one. It is 1 if none gain. */
  private int width(Loop loop) {
    List<Statement> all = Statements.all(loop.body());
    if (!mayInterleave(loop, all)) {
      return 1;
    }
    int width = 1;
    for (Loop inner : Statements.all(loop.body(), Loop.class)) {
      if (!isShort(inner) && inner.body().stream().noneMatch(Loop.class::isInstance)) {
        int wanted =
            jumps(inner.body(), inner.counter(), loop.counter())
                ? FOR_CACHE_LINES
                : waits(inner) && !takesRoots(inner) && Unswitching.condition(inner).isEmpty()
                    ? FOR_LATENCY
                    : 1;
        width = Math.max(width, wanted);
      }
    }
    while (width > 1 && width * all.size() > MOST_STATEMENTS) {
      width /= 2;
    }
    return isShort(loop) ? 1 : width;
  }

  /** Iterations cannot be interleaved if they share an array of their thread, or may end early. */
  private boolean mayInterleave(Loop loop, List<Statement> all) {
    return loop.isCounted()
        && !variant.privateIn().containsKey(loop.counter())
        && !variant.mayFault(loop.body())
        && all.stream().noneMatch(Clear.class::isInstance)
        && Statements.all(loop.body(), Loop.class).stream().allMatch(Loop::isCounted)
        && Statements.written(loop.body()).stream()
            .noneMatch(memory -> memory.storage() == Memory.Storage.PRIVATE);
  }

  private static boolean isShort(Loop loop) {
    return loop.count().isConstant() && loop.count().bits() < FEW_TRIPS;
  }

  /** Whether an access jumps with each step of one counter, and not with those of the other. */
  private static boolean jumps(List<Statement> body, Expr counter, Expr other) {
    return Statements.all(body, Access.class).stream()
        .anyMatch(
            access -> !isNear(access, counter) && isNear(access, other) && moves(access, other));
  }

  private static boolean moves(Access access, Expr counter) {
    return access.subscripts().stream().anyMatch(counter::uses);
  }

  private static boolean isNear(Access access, Expr counter) {
    Expr stride = Polynomial.stride(access.memory().flatten(access.subscripts()), counter);
    return stride.isConstant() && Math.abs(stride.bits()) <= NEAR;
  }

  /** Whether each iteration needs a floating-point result of the one before. */
  private static boolean waits(Loop loop) {
    BitSet carried = loop.carriedVariables();
    return loop.carried().stream()
        .anyMatch(value -> value.current().kind().isFloating() && value.next().usesAny(carried));
  }

  /** A square root takes longer than the addition that waits for it, so there is none to hide. */
  private static boolean takesRoots(Loop loop) {
    return Statements.parts(loop.carried().stream().map(Loop.Carried::next).toList()).stream()
        .anyMatch(part -> part.op() == Op.SQRT && part.usesAny(loop.varying()));
  }

  /** The bodies of so many iterations from the first, as one. */
  private static Optional<List<Statement>> jam(Loop loop, Expr first, int width) {
    List<UnrollAndJam.Point> points = new ArrayList<>();
    for (int i = 0; i < width; i++) {
      Substitution names = new Substitution().put(loop.counter(), first.plus(i));
      points.add(new UnrollAndJam.Point(names, first.pool().truth(true)));
    }
    return UnrollAndJam.jam(loop.body(), points);
  }

  /** So many iterations of a loop from the first, with variables of their own. */
  private static Loop part(Loop loop, Expr guard, Expr first, Expr trips) {
    Expr counter = fresh(loop.counter());
    Substitution names = new Substitution().put(loop.counter(), first.plus(counter));
    List<Statement> body = Statements.map(loop.body(), names.rename(loop.body()));
    return counted(loop, guard, counter, trips, body);
  }

  private static Loop counted(
      Loop like, Expr guard, Expr counter, Expr trips, List<Statement> body) {
    return new Loop(
        guard, counter, trips, like.again(), List.of(), List.copyOf(body), like.origin());
  }

  private static Expr fresh(Expr variable) {
    return variable.pool().variable(variable.kind());
  }
}
