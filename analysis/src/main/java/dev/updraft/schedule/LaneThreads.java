package dev.updraft.schedule;

import dev.updraft.bind.WorkProfile;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Gives each lane of a {@link LaneLoop} a thread. The threads of a point then load neighbouring
 * elements, and a mat-vec has enough of them to fill a GPU. Each lane's operations keep their
 * order, so no bit of a result changes.
 *
 * <p>All threads of a point run the body up to the loop. They pass their results through local
 * memory to the first, which runs the rest.
 */
final class LaneThreads {

  /** A thread waits for memory, so the loads of this many iterations are under way at once. */
  private static final int UNROLLED = 8;

  private LaneThreads() {}

  /** Finds the first such loop that comes before any store. The kernel must not fault. */
  static Optional<Schedule.LanePerThread> find(Kernel kernel, int localBytes) {
    if (kernel.axes().size() > 1 || !kernel.sums().isEmpty()) {
      return Optional.empty();
    }
    for (Statement statement : kernel.body()) {
      if (Statements.written(List.of(statement)).stream()
          .anyMatch(memory -> memory.storage() != Memory.Storage.PRIVATE)) {
        break;
      }
      if (statement instanceof Loop loop && loop.carried().size() >= WorkProfile.FEWEST_LANES) {
        LaneLoop found = new LaneLoop(loop);
        int lanes = found.lanes();
        if (lanes >= WorkProfile.FEWEST_LANES
            && lanes <= WorkGroup.SIZE
            && Integer.bitCount(lanes) == 1
            && found.accumulators().size() * 2 * WorkGroup.SIZE * Long.BYTES <= localBytes
            && found.ofLane(loop.counter().pool().variable(Kind.INT)).isPresent()) {
          return Optional.of(new Schedule.LanePerThread(loop.counter(), lanes));
        }
      }
    }
    return Optional.empty();
  }

  static Kernel apply(Kernel kernel, Schedule.LanePerThread schedule) {
    Loop root = kernel.axes().get(0);
    WorkGroup group = WorkGroup.of(root.counter().pool());
    Expr lane = group.column(schedule.lanes());
    Expr point = group.row(schedule.lanes());
    Substitution own = new Substitution().put(root.counter(), WorkGroup.nearest(root, point));
    Expr isFirst = lane.equalTo(lane.like(0)).and(WorkGroup.has(root, point));
    Expr active = isFirst.like(1);
    List<Statement> body = new ArrayList<>();
    for (Statement statement : kernel.body()) {
      if (statement instanceof Loop loop && loop.counter().equals(schedule.loop())) {
        LaneLoop lanes = new LaneLoop(loop);
        Loop ofLane = lanes.ofLane(lane).orElseThrow().map(own);
        body.addAll(LoadBatching.apply(ofLane, UNROLLED));
        body.addAll(handOver(group, lanes, ofLane, isFirst));
        active = isFirst;
      } else {
        Statement mine = statement.map(own);
        body.add(mine.guardedBy(mine.guard().and(active)));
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
