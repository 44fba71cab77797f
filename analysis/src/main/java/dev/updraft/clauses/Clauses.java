package dev.updraft.clauses;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * A nest's sections as OpenACC's clauses, in the source's names. They are for reading: what really
 * moves is worked out at each entry, and can be less.
 */
public final class Clauses {
  private final Map<Memory, Set<SymbolicSection>> read = new LinkedHashMap<>();
  private final Map<Memory, Set<SymbolicSection>> written = new LinkedHashMap<>();

  private final UnaryOperator<Expr> starts;

  private Clauses(UnaryOperator<Expr> starts) {
    this.starts = starts;
  }

  /** {@code starts} replaces the counters at entry by their initial values, where it can. */
  public static String of(Plan plan, UnaryOperator<Expr> starts) {
    Clauses clauses = new Clauses(starts);
    clauses.walk(plan.root(), List.of());
    Map<String, List<String>> lists = new LinkedHashMap<>();
    List.of("copyin", "copyout", "copy").forEach(name -> lists.put(name, new ArrayList<>()));
    for (Memory memory : plan.nest().memories()) {
      String in = text(memory, clauses.read);
      String out = text(memory, clauses.written);
      BiConsumer<String, String> add =
          (clause, section) -> Objects.requireNonNull(lists.get(clause)).add(section);
      if (!in.isEmpty()) {
        add.accept(in.equals(out) ? "copy" : "copyin", in);
      }
      if (!out.isEmpty() && !in.equals(out)) {
        add.accept("copyout", out);
      }
    }
    return lists.entrySet().stream()
        .filter(list -> !list.getValue().isEmpty())
        .map(list -> list.getKey() + "(" + String.join(", ", list.getValue()) + ")")
        .collect(Collectors.joining(" "));
  }

  private static String text(Memory memory, Map<Memory, Set<SymbolicSection>> shapes) {
    return shapes.getOrDefault(memory, Set.of()).stream()
        .map(shape -> memory.name() + shape.text())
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
        SymbolicSection shape = SymbolicSection.of(access, loops, starts);
        if (access.mode() != Access.Mode.STORE
            && !written.getOrDefault(access.memory(), Set.of()).contains(shape)) {
          add(read, access.memory(), shape);
        }
        if (!access.isLoad()) {
          add(written, access.memory(), shape);
        }
      }
    }
  }

  private static void add(
      Map<Memory, Set<SymbolicSection>> all, Memory memory, SymbolicSection shape) {
    Set<SymbolicSection> shapes = all.computeIfAbsent(memory, key -> new LinkedHashSet<>());
    SymbolicSection whole = shape;
    for (SymbolicSection other : List.copyOf(shapes)) {
      Optional<SymbolicSection> both = whole.join(other);
      if (both.isPresent()) {
        shapes.remove(other);
        whole = both.get();
      }
    }
    shapes.add(whole);
  }
}
