package dev.updraft.feedback;

import dev.updraft.bind.Variant;
import dev.updraft.clauses.Clauses;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statements;
import dev.updraft.lift.InitialValues;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import dev.updraft.weaving.gate.LoopSite;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The lines that tell a user what becomes of a loop. */
public final class Feedback {
  private static final String INDENT = "\n      ";

  private Feedback() {}

  /** The {@code Class#method} of a site's name. */
  public static String method(LoopSite site) {
    return site.name().replaceFirst("[:@]\\d+$", "");
  }

  public static String stays(String label, Refusal why) {
    return "  " + label + ": not offloaded: " + why.detail();
  }

  /** A further line on the loop that was described last. */
  public static String note(String text) {
    return INDENT.substring(1) + text;
  }

  public static String offloaded(
      String label, MethodFlow flow, NaturalLoop loop, Plan plan, Variant variant, MathMode math) {
    StringBuilder text = new StringBuilder("  " + label + ": offloaded");
    Restructuring restructuring = plan.restructuring();
    text.append(restructuring == null ? loops(plan, variant) : transformed(restructuring, variant));
    DeviceProgram.whyUnsupported(plan, math, null)
        .ifPresent(why -> text.append(INDENT).append("on threads only: ").append(why));
    // A peeled iteration has too many arrays for clauses that anyone would read.
    text.append(plan.isPeeled() ? INDENT + "each iteration is one launch" : data(flow, loop, plan));
    Statements.all(restructuring == null ? plan.root().body() : restructuring.code(), Fault.class)
        .stream()
        .filter(variant.possible()::contains)
        .map(Fault::why)
        .filter(why -> !List.of(Refusal.EXCEPTION, Refusal.NOT_COUNTED).contains(why.reason()))
        .distinct()
        .forEach(why -> text.append(INDENT).append("the original runs if " + why.detail()));
    return text.toString();
  }

  private static String data(MethodFlow flow, NaturalLoop loop, Plan plan) {
    String clauses = Clauses.of(plan, new InitialValues(flow, loop, plan.root().counter().pool()));
    String aliases = aliases(plan);
    return (clauses.isEmpty() ? "" : INDENT + clauses + " [if not already present]")
        + (aliases.isEmpty() ? "" : INDENT + "checked at entry: " + aliases);
  }

  /** The end of a site's name, which for a stream is the line of its call. */
  public static String label(LoopSite site) {
    return site.name().substring(method(site).length()).replace(":", "");
  }

  private static String transformed(Restructuring restructuring, Variant variant) {
    Set<String> spread =
        new TreeSet<>(
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
    for (ScheduleTree.ParallelNest nest : ScheduleTree.nests(restructuring.tree())) {
      if (!nest.isSerial()) {
        spread.add(nest.root().origin().text());
        Statements.all(nest.root().body(), Loop.class).stream()
            .filter(loop -> variant.parallel().contains(loop.counter()))
            .forEach(loop -> spread.add(loop.origin().text()));
      }
    }
    List<String> names = restructuring.applied().stream().map(Object::toString).toList();
    return " with "
        + listed(names, "and")
        + (spread.size() == 1 ? "; loop at " : "; loops at ")
        + listed(spread, "and")
        + " parallel";
  }

  private static String loops(Plan plan, Variant variant) {
    Set<String> spread = new LinkedHashSet<>(List.of(plan.root().origin().text()));
    Set<String> sequential = new LinkedHashSet<>();
    for (Loop loop : Statements.all(plan.root().body(), Loop.class)) {
      (variant.parallel().contains(loop.counter()) ? spread : sequential).add(loop.origin().text());
    }
    List<String> parts = new ArrayList<>();
    if (!variant.parallel().isEmpty()) {
      parts.add("loops at " + listed(spread, "and") + " collapsed");
    }
    if (!sequential.isEmpty()) {
      parts.add(
          (sequential.size() == 1 ? "loop at " : "loops at ")
              + listed(sequential, "and")
              + " sequential");
    }
    List<String> privates =
        plan.scratch().stream()
            .filter(variant.privateArrays(plan)::contains)
            .map(Memory::name)
            .toList();
    if (!privates.isEmpty()) {
      parts.add(listed(privates, "and") + " private");
    }
    List<String> sums =
        plan.root().carried().stream()
            .map(value -> value.current().toString())
            .filter(name -> !name.matches("v\\d+"))
            .toList();
    if (plan.nest().isSearch()) {
      parts.add("search for the first iteration that leaves it");
    } else if (!sums.isEmpty()) {
      parts.add("reduction of " + listed(sums, "and"));
    }
    return parts.isEmpty() ? "" : "; " + String.join(", ", parts);
  }

  private static String aliases(Plan plan) {
    List<Memory> others = new ArrayList<>(plan.nest().memories());
    List<String> checks = new ArrayList<>();
    for (Memory written : Statements.written(plan.root().body())) {
      if (others.remove(written)) {
        List<String> names =
            others.stream()
                .filter(other -> other.element() == written.element())
                .map(Memory::name)
                .toList();
        if (!names.isEmpty()) {
          checks.add(written.name() + " is not " + listed(names, "or"));
        }
        if (written.layout() instanceof Layout.Rows) {
          checks.add("no row of " + written.name() + " is shared");
        }
      }
    }
    return String.join("; ", checks);
  }

  private static String listed(Collection<String> words, String conjunction) {
    List<String> all = List.copyOf(words);
    int last = all.size() - 1;
    return last == 0
        ? all.get(0)
        : String.join(", ", all.subList(0, last)) + " " + conjunction + " " + all.get(last);
  }
}
