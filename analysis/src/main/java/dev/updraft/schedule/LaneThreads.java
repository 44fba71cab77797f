package dev.updraft.schedule;

import dev.updraft.bind.WorkProfile;
import dev.updraft.ir.Access;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Gives each lane of a {@link LaneLoop} a thread. The threads of a point then load neighbouring
 * elements, and a mat-vec has enough of them to fill a GPU. Each lane's operations keep their
 * order, so no bit of a result changes.
 *
 * <p>All threads of a point run the body up to the loop. They pass their results through local
 * memory to the first, which runs the rest. Later such loops, as fusion leaves them, are shared
 * too.
 */
final class LaneThreads {

  /** A thread waits for memory, so the loads of this many iterations are under way at once. */
  private static final int UNROLLED = 16;

  private LaneThreads() {}

  /**
   * Finds such loops, all with the lanes of the first, that need nothing which the first thread of
   * a point stores or is handed. The kernel must not fault.
   */
  static Optional<Schedule.LanePerThread> find(Kernel kernel, int localBytes) {
    if (kernel.axes().size() > 1 || !kernel.sums().isEmpty()) {
      return Optional.empty();
    }
    List<Expr> loops = new ArrayList<>();
    int lanes = 0;
    int accumulators = 0;
    for (Statement statement : kernel.body()) {
      if (statement instanceof Loop loop
          && loop.carried().size() >= WorkProfile.FEWEST_LANES
          && mayRunInAllLanes(kernel.body(), loop, loops)) {
        LaneLoop found = new LaneLoop(loop);
        int all = accumulators + found.accumulators().size();
        if (found.lanes() >= WorkProfile.FEWEST_LANES
            && found.lanes() <= WorkGroup.SIZE
            && Integer.bitCount(found.lanes()) == 1
            && (loops.isEmpty() || found.lanes() == lanes)
            && all * 2 * WorkGroup.SIZE * Long.BYTES <= localBytes
            && found.ofLane(loop.counter().pool().variable(Kind.INT)).isPresent()) {
          loops.add(loop.counter());
          lanes = found.lanes();
          accumulators = all;
        }
      }
    }
    return loops.isEmpty()
        ? Optional.empty()
        : Optional.of(new Schedule.LanePerThread(Set.copyOf(loops), lanes));
  }

  /** Before the first loop, all threads run all statements. Later they run what a loop needs. */
  private static boolean mayRunInAllLanes(List<Statement> body, Loop loop, List<Expr> earlier) {
    Set<Memory> written = Statements.written(body.subList(0, body.indexOf(loop)));
    if (earlier.isEmpty()) {
      return written.stream().allMatch(memory -> memory.storage() == Memory.Storage.PRIVATE);
    }
    List<Statement> needed = neededBy(body, Set.of(loop.counter()));
    return Statements.all(needed, Loop.class).stream()
            .map(Loop::counter)
            .noneMatch(earlier::contains)
        && Statements.all(needed, Access.class).stream()
            .allMatch(access -> access.isLoad() && !written.contains(access.memory()));
  }

  /** Some loops of a body, and the statements that define what they use. */
  private static List<Statement> neededBy(List<Statement> body, Set<Expr> loops) {
    BitSet used = new BitSet();
    for (Statement statement : body) {
      if (statement instanceof Loop loop && loops.contains(loop.counter())) {
        loop.results().forEach(result -> result.addVariablesTo(used));
      }
    }
    return Statements.slice(body, used);
  }

  static Kernel apply(Kernel kernel, Schedule.LanePerThread schedule) {
    Loop root = kernel.axes().get(0);
    WorkGroup group = WorkGroup.of(root.counter().pool());
    Expr lane = group.column(schedule.lanes());
    Expr point = group.row(schedule.lanes());
    Substitution own = new Substitution().put(root.counter(), WorkGroup.nearest(root, point));
    Expr isFirst = lane.equalTo(lane.like(0)).and(WorkGroup.has(root, point));
    Expr active = isFirst.like(1);
    List<Statement> needed = neededBy(kernel.body(), schedule.loops());
    List<Statement> body = new ArrayList<>();
    for (Statement statement : kernel.body()) {
      if (statement instanceof Loop loop && schedule.loops().contains(loop.counter())) {
        LaneLoop lanes = new LaneLoop(loop);
        Loop ofLane = lanes.ofLane(lane).orElseThrow().map(own);
        body.addAll(LoadBatching.apply(ofLane, UNROLLED));
        body.addAll(handOver(group, lanes, ofLane, isFirst));
        active = isFirst;
      } else {
        Statement mine = statement.map(own);
        body.add(needed.contains(statement) ? mine : mine.guardedBy(mine.guard().and(active)));
      }
    }
    Tile points = new Tile(WorkGroup.SIZE / schedule.lanes(), 1);
    return new Kernel(List.of(root), body, List.of(), points, group);
  }

  /** Defines the results of the original loop in the first thread of each point. */
  private static List<Statement> handOver(
      WorkGroup group, LaneLoop lanes, Loop ofLane, Expr isFirst) {
    int count = lanes.lanes();
    // Rows one longer than the lanes fall into different banks of local memory.
    Expr row = group.row(count).times(group.member().like(count + 1));
    List<Statement> stores = new ArrayList<>();
    List<Statement> loads = new ArrayList<>();
    for (int i = 0; i < ofLane.carried().size(); i++) {
      Expr result = ofLane.carried().get(i).result();
      Memory local =
          group.local(Element.holding(result.kind()), WorkGroup.SIZE / count * (count + 1));
      stores.add(group.store(local, row.plus(group.column(count)), result));
      for (int lane = 0; lane < count; lane++) {
        Expr original = lanes.accumulators().get(i).get(lane).result();
        loads.add(group.load(local, row.plus(lane)).withValue(original).guardedBy(isFirst));
      }
    }
    stores.add(group.barrier());
    stores.addAll(loads);
    stores.add(group.barrier());
    return stores;
  }
}
