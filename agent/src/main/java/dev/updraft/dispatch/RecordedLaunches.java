package dev.updraft.dispatch;

import dev.updraft.config.Rule;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Layout;
import dev.updraft.residency.scope.Scope;
import dev.updraft.support.RecentLists;
import dev.updraft.weaving.gate.LiveValues;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The latest launches of one loop. A time step enters its loops with the same values again and
 * again. Such an entry only reads those values and compares them, and takes its plan, proof,
 * sections and kernel arguments from the record.
 *
 * <p>A step may run one loop on hundreds of arrays, as the layers of a neural network do. So the
 * records are grouped by their data, and an entry is compared only with the groups that have
 * followed the previous entry's before. Threads race on all of this, which at worst costs a repeat.
 */
final class RecordedLaunches {
  /** A multigrid cycle enters one loop with about so many sizes. */
  private static final int KEPT_IN_GROUP = 16;

  /** After so many records that no entry has repeated, a group gets one for so many launches. */
  private static final int MOST_IN_VAIN = 32;

  private static final int MOST_GROUPS = 512;
  private static final int MOST_SUCCESSORS = 4;

  /** A loop whose data is always new gets groups for one part in so many of its launches. */
  private static final int GROUPED_SHARE = 32;

  /** The objects that tell the data of a launch apart. */
  private record Data(List<Object> objects) {
    @Override
    public boolean equals(@Nullable Object other) {
      boolean same = other instanceof Data data && data.objects.size() == objects.size();
      for (int i = 0; same && i < objects.size(); i++) {
        same = objects.get(i) == ((Data) Objects.requireNonNull(other)).objects.get(i);
      }
      return same;
    }

    @Override
    public int hashCode() {
      int hash = 0;
      for (int i = 0; i < objects.size(); i++) {
        hash = 31 * hash + System.identityHashCode(objects.get(i));
      }
      return hash;
    }
  }

  /** The launches with the same data. Both lists start with the latest. */
  private static final class Group {
    volatile List<RecordedLaunch> launches = List.of();
    volatile List<Group> successors = List.of();
    int sinceRepeat;
  }

  private static final class Groups {
    final Map<Data, Group> byData = new ConcurrentHashMap<>();
    volatile Group last = new Group();
  }

  private final LoopGate gate;

  /** The records refer to the program's arrays, which they must not keep alive. */
  private volatile WeakReference<@Nullable Groups> known = new WeakReference<>(null);

  /** The launches in a row whose data had no group. */
  private int withNewData;

  RecordedLaunches(LoopGate gate) {
    this.gate = gate;
  }

  /** The runner of an entry that repeats a recorded one, or else null. */
  @Nullable BackendRunner repeat(LiveValues locals, Rule rule, Scope scope) {
    Groups groups = known.get();
    if (groups == null) {
      return null;
    }
    List<Group> successors = groups.last.successors;
    for (int i = 0; i < successors.size(); i++) {
      Group group = successors.get(i);
      BackendRunner runner = repeat(group.launches, locals, rule, scope);
      if (runner != null) {
        group.sinceRepeat = 0;
        withNewData = 0;
        groups.last = group;
        return runner;
      }
    }
    return null;
  }

  private @Nullable BackendRunner repeat(
      List<RecordedLaunch> all, LiveValues locals, Rule rule, Scope scope) {
    for (int i = 0; i < all.size(); i++) {
      RecordedLaunch one = all.get(i);
      ProvedEntry again =
          gate.specialisations.isInForce(one.specialisation, rule)
              ? one.repeatedBy(locals, scope)
              : null;
      if (again != null) {
        one.specialisation.lastUse = System.nanoTime();
        return new BackendRunner(gate.dispatch, again, one);
      }
    }
    return null;
  }

  /** Notes the launch of an entry that has repeated none, and keeps its record if that may pay. */
  void add(BackendRunner runner, DeviceProgram.Calls calls) {
    Data data = dataOf(runner);
    Group group = data == null ? null : follow(data);
    if (group == null
        || (++group.sinceRepeat > MOST_IN_VAIN && group.sinceRepeat % MOST_IN_VAIN != 0)) {
      return;
    }
    RecordedLaunch launch =
        new RecordedLaunch(runner.specialisation, runner.launch, runner.code, runner.uses, calls);
    group.launches =
        RecentLists.prepend(
            launch, group.launches, group.sinceRepeat < MOST_IN_VAIN ? KEPT_IN_GROUP : 1);
  }

  /** Makes the group of some data the latest. Null if it has none and is not to get one. */
  private @Nullable Group follow(Data data) {
    Groups groups = known.get();
    if (groups == null || groups.byData.size() > MOST_GROUPS) {
      groups = new Groups();
      known = new WeakReference<>(groups);
    }
    Group group = groups.byData.get(data);
    if (group != null) {
      withNewData = 0;
    } else if (withNewData++ / MOST_GROUPS % GROUPED_SHARE != 0) {
      return null;
    } else {
      group = new Group();
      groups.byData.put(data, group);
    }
    Group last = groups.last;
    if (!last.successors.contains(group)) {
      last.successors = RecentLists.prepend(group, last.successors, MOST_SUCCESSORS);
    }
    groups.last = group;
    return group;
  }

  /** Null if some of it belongs to one entry, as the fields of objects and new objects do. */
  private static @Nullable Data dataOf(BackendRunner runner) {
    List<Object> objects = new ArrayList<>();
    objects.add(runner.specialisation);
    for (HostData data : runner.launch.data()) {
      if (data.column() != null || data.memory().layout() instanceof Layout.Results) {
        return null;
      }
      objects.add(
          data.offHeap() != null
              ? data.owner()
              : Objects.requireNonNull(runner.launch.values().reference(data.memory().root())));
    }
    return new Data(objects);
  }
}
