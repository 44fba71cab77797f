package dev.updraft.schedule;

import dev.updraft.bind.Variant;
import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Memory;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Chooses the {@link Schedule} of a plan from the proved facts, the sizes and the target. Each
 * transformation says where it applies and with which sizes; this class decides among them.
 */
public final class Scheduler {
  /** The register tiles, from the most wanted to the least. */
  private static final List<Tile> TILES =
      List.of(new Tile(8, 8), new Tile(4, 8), new Tile(4, 4), new Tile(2, 2));

  /** Up to this stride, as between complex numbers or pixels, threads still share cache lines. */
  private static final int NEAR = 4;

  private final Plan plan;
  private final Variant variant;
  private final SizeClass sizes;
  private final MathMode math;
  private final Target target;
  private final Set<Memory> privateArrays;

  private Scheduler(Plan plan, Variant variant, SizeClass sizes, MathMode math, Target target) {
    this.plan = plan;
    this.variant = variant;
    this.sizes = sizes;
    this.math = math;
    this.target = target;
    this.privateArrays = variant.privateArrays(plan);
  }

  /** This tries transformations out on the IR, which is too slow for the program's thread. */
  public static Schedule choose(
      Plan plan, Variant variant, SizeClass sizes, MathMode math, Target target) {
    return new Scheduler(plan, variant, sizes, math, target).schedule();
  }

  private Schedule schedule() {
    KernelBuilder builder = new KernelBuilder(plan, variant, PassObserver.NONE);
    List<Schedule.NestSchedule> nests = new ArrayList<>();
    Schedule.TimeTile timeTile = null;
    for (int phase = 0; phase < builder.phases().size(); phase++) {
      List<Statement> body = builder.phases().get(phase).body();
      Loop root = builder.phases().get(phase).root();
      boolean hasNoTrips = plan.isPeeled() && !variant.parallel().contains(root.counter());
      if (hasNoTrips || (plan.restructuring() != null && variant.isIdle(body))) {
        continue;
      }
      List<Expr> axes = axes(root, body);
      Schedule.NestSchedule nest =
          new Schedule.NestSchedule(phase, axes, unrolled(body), new Schedule.PointPerThread());
      if (sizes.sumsInBlocks()) {
        nest = new Schedule.NestSchedule(phase, axes, Map.of(), new Schedule.BlockPerThread());
      } else if (mayRearrangeThreads()) {
        Kernel plain = builder.kernel(nest);
        nest = new Schedule.NestSchedule(phase, nest.axes(), nest.unrolled(), mapping(plain));
        timeTile = builder.phases().size() == 1 ? timeTile(plain).orElse(null) : null;
      }
      nests.add(nest);
    }
    boolean fuses = plan.isPeeled() && mayRearrangeThreads() && hasFastLocalMemory();
    return new Schedule(
        List.copyOf(fuses ? FusionSelection.apply(nests, builder, sizes.fusible()) : nests),
        timeTile);
  }

  /**
   * A thread that faults ends early, which would leave its work-group waiting at a barrier. A
   * user's own choice of work-groups is kept as well.
   */
  private boolean mayRearrangeThreads() {
    return !variant.mayFault() && plan.promises().group().equals(Promises.Group.ANY);
  }

  /** Every parallel loop is an axis. The one with the most contiguous accesses comes first. */
  private List<Expr> axes(Loop root, List<Statement> body) {
    List<Expr> axes = new ArrayList<>(List.of(root.counter()));
    Statements.all(body, Loop.class).stream()
        .map(Loop::counter)
        .filter(variant.parallel()::contains)
        .forEach(axes::add);
    // The sort is stable, so of two equally good loops the inner one comes first.
    Collections.reverse(axes);
    Map<Expr, Double> scores = new HashMap<>();
    axes.sort(
        Comparator.comparingDouble(
            axis -> -scores.computeIfAbsent(axis, key -> contiguity(body, key))));
    return List.copyOf(axes);
  }

  private Map<Expr, Integer> unrolled(List<Statement> body) {
    Map<Expr, Integer> trips = new HashMap<>(sizes.shortLoops());
    trips.keySet().retainAll(Statements.all(body, Loop.class).stream().map(Loop::counter).toList());
    return Map.copyOf(trips);
  }

  private Schedule.ThreadMapping mapping(Kernel plain) {
    // A larger tile would leave too few threads to keep the device busy.
    List<Tile> tiles =
        TILES.stream().filter(tile -> tile.size() <= sizes.pointsPerThread()).toList();
    Optional<Tile> tile =
        target.largestGroup() >= Tile.WIDTH
            ? UnrollAndJam.firstThatPays(plain, tiles)
            : Optional.empty();
    if (tile.isPresent()) {
      Optional<Expr> product =
          hasFastLocalMemory()
              ? LocalMemoryTiling.findProduct(plain, tile.get(), target.localBudget())
              : Optional.empty();
      return product.isPresent()
          ? new Schedule.LocalTile(product.get(), tile.get())
          : new Schedule.RegisterTile(tile.get());
    }
    Optional<Schedule.LanePerThread> lanes =
        hasFastLocalMemory() ? LaneThreads.find(plain, target.localBudget()) : Optional.empty();
    if (lanes.isPresent()) {
      return lanes.get();
    }
    // Only math: fast lets a result depend on whether a device or the host computed it.
    boolean anyOrder = plan.promises().reassociate() && math == MathMode.FAST;
    Optional<Schedule.SharedReduction> shared =
        target.allowsWorkGroups()
            ? CooperativeReduction.find(plain, sizes.longLoops(), anyOrder, target.localBudget())
            : Optional.empty();
    if (shared.isPresent()) {
      return shared.get();
    }
    return target.gpu() ? forLongLoop(plain) : new Schedule.PointPerThread();
  }

  /** How a GPU's threads can wait less for memory in a long loop that has no sum to share. */
  private Schedule.ThreadMapping forLongLoop(Kernel plain) {
    Optional<Schedule.JammedIterations> jammed = SequentialJam.find(plain);
    if (jammed.isPresent()) {
      return jammed.get();
    }
    Optional<Schedule.CompactedStrips> tests =
        sizes.pointsPerThread() == 1 && hasFastLocalMemory()
            ? Compaction.find(plain, sizes.longLoops(), target.localBudget())
            : Optional.empty();
    return tests.isPresent() ? tests.get() : new Schedule.PointPerThread();
  }

  private Optional<Schedule.TimeTile> timeTile(Kernel plain) {
    boolean oneStencilAtMost =
        plan.restructuring() == null && variant.privateIn().isEmpty() && variant.masked().isEmpty();
    // A time tile computes its own indices, as ints.
    return oneStencilAtMost && variant.wide().isEmpty() && hasFastLocalMemory()
        ? Stencil.of(plain)
            .flatMap(stencil -> TemporalBlocking.largestTile(stencil, target.localBudget()))
        : Optional.empty();
  }

  private boolean hasFastLocalMemory() {
    return target.gpu() && target.allowsWorkGroups();
  }

  /**
   * Scores how well neighbouring values of a counter access neighbouring elements. Stores and
   * accesses in inner loops weigh more. A private array itself is stored to by the last iteration
   * alone, so only its copies count.
   */
  private double contiguity(List<Statement> body, Expr counter) {
    double score = 0;
    for (Statement statement : body) {
      if (statement instanceof Loop loop) {
        score += 4 * contiguity(loop.body(), counter);
      } else if (statement instanceof Access access && !privateArrays.contains(access.memory())) {
        Expr stride = Polynomial.stride(access.memory().flatten(access.subscripts()), counter);
        double weight = access.isLoad() ? 1 : 1.5;
        boolean isNear = stride.isConstant() && Math.abs(stride.bits()) <= NEAR;
        score += stride.is(0) ? 0 : isNear ? weight / (double) Math.abs(stride.bits()) : -weight;
      }
    }
    return score;
  }
}
