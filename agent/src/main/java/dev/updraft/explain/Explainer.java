package dev.updraft.explain;

import dev.updraft.bind.Variant;
import dev.updraft.classes.Classes;
import dev.updraft.codegen.CKernel;
import dev.updraft.config.Rule;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Refusal;
import dev.updraft.live.LiveWorld;
import dev.updraft.live.Program;
import dev.updraft.plan.Plan;
import dev.updraft.run.DeviceProgram;
import dev.updraft.schedule.Schedule;
import dev.updraft.weave.LoopSite;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Analyses loops from their class files. No code of the program runs. */
public final class Explainer implements AutoCloseable {
  private final URLClassLoader loader;
  private final Classes classes = Classes.withoutAgent();
  private final Program program = new Program(classes);

  public Explainer(List<Path> classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path entry : classPath) {
      urls.add(entry.toUri().toURL());
    }
    loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  /** Why a loop of a class on the class path stays as it is, if it does. */
  public Optional<Refusal> objection(MethodFlow flow, NaturalLoop loop, Rule rule) {
    return verdict(flow, loop, rule) instanceof Verdict.Stays stays
        ? Optional.of(stays.why())
        : Optional.empty();
  }

  /**
   * The feedback on a method's loops, without those inside one that is offloaded; empty if it has
   * none.
   *
   * @param kernels whether to add the source of the kernels
   */
  public String explain(MethodFlow flow, Rule rule, boolean kernels) {
    List<String> lines = new ArrayList<>();
    Set<NaturalLoop> covered = new HashSet<>();
    for (NaturalLoop loop : flow.loops()) {
      if (covered.contains(loop.parent())) {
        covered.add(loop);
        continue;
      }
      String label = Feedback.label(loop);
      Verdict verdict = verdict(flow, loop, rule);
      if (verdict instanceof Verdict.Planned planned) {
        covered.add(loop);
        Variant variant = Variant.unbound(planned.plan());
        lines.add(Feedback.offloaded(label, planned.plan(), variant, rule.math()));
        if (kernels && DeviceProgram.objection(planned.plan(), rule.math(), null).isEmpty()) {
          lines.addAll(kernels(planned.plan(), variant, rule.math()));
        }
      } else if (verdict instanceof Verdict.Stays stays) {
        lines.add(
            stays.why().reason().equals(Refusal.RECEIVER)
                ? "  " + label + ": decided at entry: " + stays.why().detail()
                : Feedback.stays(label, stays.why()));
      }
    }
    String method = flow.owner().replace('/', '.') + "#" + flow.method().name;
    return lines.isEmpty() ? "" : method + "\n" + String.join("\n", lines);
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }

  private static List<String> kernels(Plan plan, Variant variant, MathMode math) {
    return Schedule.wide(plan, variant).stream()
        .map(kernel -> new CKernel(kernel, variant, plan.reductions(), math, new ArrayList<>()))
        .map(kernel -> kernel.text().indent(6).stripTrailing())
        .toList();
  }

  private Verdict verdict(MethodFlow flow, NaturalLoop loop, Rule rule) {
    Optional<LoopBoundary> boundary = LoopBoundary.of(flow, loop);
    if (boundary.isEmpty()) {
      return new Verdict.Stays(
          new Refusal(Refusal.CONTROL_FLOW, "it lies in the middle of an expression"));
    }
    String name = flow.owner().replace('/', '.');
    try {
      Class<?> owner = Class.forName(name, false, loader);
      LoopSite site = new LoopSite(name, flow, loop, boundary.get(), owner, true, false);
      return Verdict.of(site, rule, new LiveWorld(program, null, false));
    } catch (ClassNotFoundException | LinkageError | SecurityException e) {
      return new Verdict.Stays(
          new Refusal(Refusal.CALL, name + " cannot be loaded from this class path: " + e));
    }
  }
}
