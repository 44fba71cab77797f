package dev.updraft.clauses;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * A nest's sections as OpenACC's data clauses, in the source's names. They are for reading. What
 * really moves is decided at each entry by {@code bind.SectionInference}, which knows the sizes and
 * the guards, and so may move less.
 */
public final class Clauses {
  /** More sections of one array would take long to join, and nobody would read them. */
  private static final int MOST_SECTIONS = 16;

  /** An access with the loops around it, the outermost first. */
  private record NestedAccess(Access access, List<Loop> loops) {
    /** Where the access runs, as seen from an iteration of the first {@code depth} loops. */
    Expr condition(int depth) {
      Expr condition = access.guard();
      for (Loop loop : loops.subList(depth, loops.size())) {
        condition = condition.and(loop.entered());
      }
      return condition;
    }
  }

  private final Map<Memory, Set<SymbolicSection>> read = new HashMap<>();
  private final Map<Memory, Set<SymbolicSection>> written = new HashMap<>();
  private final List<NestedAccess> stores = new ArrayList<>();
  private final Map<List<Object>, Optional<SymbolicSection>> footprints = new HashMap<>();
  private final UnaryOperator<Expr> starts;

  Clauses(Loop root, UnaryOperator<Expr> starts) {
    this.starts = starts;
    walk(root, List.of());
  }

  /** {@code starts} replaces the counters at entry by their initial values, where it can. */
  public static String of(Plan plan, UnaryOperator<Expr> starts) {
    Clauses clauses = new Clauses(plan.root(), starts);
    List<String> copyIn = new ArrayList<>();
    List<String> copyOut = new ArrayList<>();
    List<String> copy = new ArrayList<>();
    for (Memory memory : plan.nest().memories()) {
      String in = text(memory, clauses.copyIn(memory));
      String out = text(memory, clauses.copyOut(memory));
      if (!in.isEmpty()) {
        (in.equals(out) ? copy : copyIn).add(in);
      }
      if (!out.isEmpty() && !in.equals(out)) {
        copyOut.add(out);
      }
    }
    return (clause("copyin", copyIn) + clause("copyout", copyOut) + clause("copy", copy)).strip();
  }

  /** Sections that include every element that may be read before it is written. */
  Set<SymbolicSection> copyIn(Memory memory) {
    return read.getOrDefault(memory, Set.of());
  }

  /** Sections that include every element that may be written. */
  Set<SymbolicSection> copyOut(Memory memory) {
    return written.getOrDefault(memory, Set.of());
  }

  private static String clause(String name, List<String> sections) {
    return sections.isEmpty() ? "" : name + "(" + String.join(", ", sections) + ") ";
  }

  private static String text(Memory memory, Set<SymbolicSection> sections) {
    return sections.stream()
        .map(section -> memory.spell(i -> section.spans().get(i).text()))
        .distinct()
        .collect(Collectors.joining("+"));
  }

  private void walk(Loop loop, List<Loop> outer) {
    List<Loop> loops = new ArrayList<>(outer);
    loops.add(loop);
    for (Statement statement : loop.body()) {
      if (statement instanceof Loop inner) {
        walk(inner, loops);
      } else if (statement instanceof Access access) {
        NestedAccess nested = new NestedAccess(access, loops);
        SymbolicSection section = SymbolicSection.of(access, loops, starts);
        if (access.mode() != Access.Mode.STORE
            && stores.stream().noneMatch(store -> covers(store, nested))) {
          add(read, access.memory(), section);
        }
        if (!access.isLoad()) {
          add(written, access.memory(), section);
        }
        if (access.mode() == Access.Mode.STORE) {
          stores.add(nested);
        }
      }
    }
  }

  /**
   * Whether an earlier store is sure to have written all that a load reads, in the same iteration
   * of the loops around both. The load then needs nothing from the host.
   */
  private boolean covers(NestedAccess store, NestedAccess load) {
    if (!store.access().memory().equals(load.access().memory())) {
      return false;
    }
    int depth = 0;
    while (depth < Math.min(store.loops().size(), load.loops().size())
        && store.loops().get(depth).counter().equals(load.loops().get(depth).counter())) {
      depth++;
    }
    Optional<SymbolicSection> stored = footprint(store, depth);
    return stored.isPresent()
        && stored.equals(footprint(load, depth))
        && store.loops().stream().skip(depth).allMatch(Loop::isCounted)
        && load.condition(depth).implies(store.condition(depth));
  }

  private Optional<SymbolicSection> footprint(NestedAccess nested, int depth) {
    List<Loop> inner = nested.loops().subList(depth, nested.loops().size());
    return footprints.computeIfAbsent(
        List.of(nested.access().subscripts(), inner.stream().map(Loop::counter).toList()),
        key -> SymbolicSection.exactly(nested.access(), inner));
  }

  private static void add(
      Map<Memory, Set<SymbolicSection>> all, Memory memory, SymbolicSection section) {
    Set<SymbolicSection> sections = all.computeIfAbsent(memory, key -> new LinkedHashSet<>());
    SymbolicSection everything = SymbolicSection.whole(memory);
    if (sections.size() >= MOST_SECTIONS
        || section.equals(everything)
        || sections.equals(Set.of(everything))) {
      sections.clear();
      sections.add(everything);
      return;
    }
    SymbolicSection whole = section;
    for (SymbolicSection other : List.copyOf(sections)) {
      Optional<SymbolicSection> both = whole.join(other);
      if (both.isPresent()) {
        sections.remove(other);
        whole = both.get();
      }
    }
    sections.add(whole);
  }
}
