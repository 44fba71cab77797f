package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Restructuring;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Gives each group of stores that depend on each other a loop of its own, as Allen and Kennedy do.
 * In
 *
 * <pre>{@code
 * for (int i = 0; i < rows; i++)
 *   for (int j = 0; j < columns; j++) {
 *     left[j] += r[i] * a[i][j];
 *     right[i] += a[i][j] * p[j];
 *   }
 * }</pre>
 *
 * the nest for {@code right} is parallel in {@code i}, and that for {@code left} in {@code j}. Each
 * new loop repeats the loads and the inner loops that its stores need.
 */
final class Distribution {
  private static final int MOST_UNITS = 32;

  /** Stores and faults, and perhaps the loop's results, with the accesses that they need. */
  private record Group(Set<Statement> sinks, boolean hasResults, Loop slice) {
    List<Access> accesses() {
      return Statements.all(slice.body(), Access.class);
    }
  }

  private final DependentLoop whole;
  private final Loop loop;

  private Distribution(DependentLoop whole) {
    this.whole = whole;
    this.loop = whole.loop();
  }

  static Optional<Rewrite> of(DependentLoop whole) {
    return new Distribution(whole).rewrite();
  }

  private Optional<Rewrite> rewrite() {
    List<Group> units = new ArrayList<>();
    List<Statement> freeFaults = new ArrayList<>();
    whole.stores().forEach(store -> units.add(group(Set.of(store), false)));
    for (Fault fault : Statements.all(loop.body(), Fault.class)) {
      Group unit = group(Set.of(fault), false);
      if (whole.readsWritten(unit.slice())) {
        units.add(unit);
      } else {
        freeFaults.add(fault);
      }
    }
    if (!loop.carried().isEmpty()) {
      units.add(group(Set.of(), true));
    }
    if (units.size() < 2 || units.size() > MOST_UNITS) {
      return Optional.empty();
    }
    List<Group> groups = fused(components(units));
    freeFaults.forEach(fault -> attach(fault, groups));
    if (groups.size() < 2 || !keepsEveryAccess(groups)) {
      return Optional.empty();
    }
    List<Statement> loops = new ArrayList<>();
    List<Legality> legality = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      Group group = groups.get(i);
      // Only one of the loops may define the results that the code after them uses.
      loops.add(group.hasResults() ? group.slice() : LoopCode.copy(group.slice()));
      List<Access> later =
          groups.stream().skip(i + 1L).flatMap(one -> one.accesses().stream()).distinct().toList();
      if (!later.isEmpty()) {
        Legality.Claim claim = new Legality.Independent(later, group.accesses());
        legality.add(new Legality(whole.around(), loop, claim));
      }
    }
    return Optional.of(Rewrite.into(Restructuring.Transformation.DISTRIBUTION, loops, legality));
  }

  private Group group(Set<Statement> sinks, boolean hasResults) {
    List<Expr> results = hasResults ? loop.results() : List.of();
    return new Group(sinks, hasResults, BackwardSlice.of(loop, sinks, results));
  }

  private Group union(Group first, Group second) {
    Set<Statement> sinks = new HashSet<>(first.sinks());
    sinks.addAll(second.sinks());
    return group(sinks, first.hasResults() || second.hasResults());
  }

  /** The strongly connected components of the dependences, with no edge from one to an earlier. */
  private List<Group> components(List<Group> units) {
    int count = units.size();
    BitSet[] reaches = new BitSet[count];
    for (int from = 0; from < count; from++) {
      reaches[from] = new BitSet();
      for (int to = 0; to < count; to++) {
        Legality.Claim apart =
            new Legality.Independent(units.get(from).accesses(), units.get(to).accesses());
        reaches[from].set(to, from == to || !whole.dependences().holds(apart));
      }
    }
    for (int via = 0; via < count; via++) {
      for (BitSet reached : reaches) {
        if (reached.get(via)) {
          reached.or(reaches[via]);
        }
      }
    }
    // Units of one component reach the same units, and more than any component after them does.
    Map<BitSet, Group> components = new LinkedHashMap<>();
    IntStream.range(0, count)
        .boxed()
        .sorted(Comparator.comparingInt(unit -> -reaches[unit].cardinality()))
        .forEach(unit -> components.merge(reaches[unit], units.get(unit), this::union));
    return List.copyOf(components.values());
  }

  /** Joins neighbours that are still parallel together, which saves a kernel and repeated loads. */
  private List<Group> fused(List<Group> components) {
    List<Group> groups = new ArrayList<>();
    for (Group component : components) {
      int last = groups.size() - 1;
      Group both = last < 0 ? null : union(groups.get(last), component);
      if (both != null && isParallel(both)) {
        groups.set(last, both);
      } else {
        groups.add(component);
      }
    }
    return groups;
  }

  private boolean isParallel(Group group) {
    Set<Access> own = new HashSet<>(group.accesses());
    return group.slice().carried().isEmpty()
        && whole.dependences().conflicts().stream()
            .filter(pair -> own.contains(pair.source()) && own.contains(pair.sink()))
            .noneMatch(whole.dependences()::isCarried);
  }

  /**
   * A fault that reads nothing that changes goes to the group to which it adds the fewest loops.
   */
  private void attach(Statement fault, List<Group> groups) {
    Group alone = group(Set.of(fault), false);
    Group best =
        Collections.min(
            groups, Comparator.comparingInt(group -> loops(union(group, alone)) - loops(group)));
    groups.set(groups.indexOf(best), union(best, alone));
  }

  private static int loops(Group group) {
    return Statements.all(group.slice().body(), Loop.class).size() + group.slice().carried().size();
  }

  /** An access to a private array may feed nothing, and must still be checked. */
  private boolean keepsEveryAccess(List<Group> groups) {
    Set<Access> kept = new HashSet<>();
    groups.forEach(group -> kept.addAll(group.accesses()));
    return kept.containsAll(whole.accesses());
  }
}
