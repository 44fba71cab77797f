package dev.updraft.tools.explain;

import dev.updraft.bind.Variant;
import dev.updraft.codegen.CKernel;
import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.driver.Prediction;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.LiveProgram;
import dev.updraft.execution.live.LiveWorld;
import dev.updraft.execution.live.SiteCompiler;
import dev.updraft.feedback.Feedback;
import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.plan.Plan;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.KernelBuilder;
import dev.updraft.schedule.Schedule;
import dev.updraft.schedule.Scheduler;
import dev.updraft.schedule.SizeClass;
import dev.updraft.schedule.Target;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.MethodCode;
import dev.updraft.weaving.gate.LoopSite;
import dev.updraft.weaving.hooks.StreamPoint;
import dev.updraft.weaving.rewrite.MissingGate;
import dev.updraft.weaving.rewrite.Overrides;
import dev.updraft.weaving.rewrite.PrivateStateHint;
import dev.updraft.weaving.rewrite.Supertypes;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Analyses loops from their class files. No code of the program runs. */
public final class Explainer implements AutoCloseable {
  private static final int MOST_CALLEES = 1_000;

  private final Set<MethodCode> explained = new HashSet<>();
  private final URLClassLoader loader;
  private final Supertypes supertypes;
  private final Config.When when;
  private final Classes classes = Classes.withoutAgent();
  private final LiveProgram program = new LiveProgram(classes);

  public Explainer(List<Path> classPath, Config.When when) throws IOException {
    this.when = when;
    List<URL> urls = new ArrayList<>();
    for (Path entry : classPath) {
      urls.add(entry.toUri().toURL());
    }
    loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    supertypes = new Supertypes(loader, new HashMap<>());
  }

  /** What a run would make of a loop of a class on the class path, were its method marked. */
  public Prediction predict(MethodFlow flow, NaturalLoop loop, Rule rule) {
    return predict(flow, loop, rule, true, PassObserver.NONE);
  }

  /**
   * The feedback on the methods of a class that a config marks, then on their lambdas and on what
   * they call outside offloaded loops. No method is explained twice.
   */
  public void explain(ClassNode type, Config config, Details details, Consumer<String> out) {
    PrivateStateHint hint = new PrivateStateHint(type);
    for (MethodNode method : type.methods) {
      Rule rule =
          (method.access & Opcodes.ACC_BRIDGE) == 0
              ? config.ruleFor(type.name, method.name, method.desc).orElse(null)
              : null;
      if (rule == null
          && !overrides(config).overriddenBy(type, method).isEmpty()
          && !explainedAlready(type, method)) {
        rule = Rule.STRICT;
      }
      if (rule != null && method.instructions.size() > 0) {
        explainRegion(MethodFlow.of(type.name, method), rule, config, details, hint, out);
      }
    }
  }

  /** Finds the overrides of a config's methods on the class path. */
  public Overrides overrides(Config config) {
    return new Overrides(config.offload(), supertypes);
  }

  /** An override may have been reached as a callee. From now on it counts as explained. */
  private boolean explainedAlready(ClassNode type, MethodNode method) {
    return resolve(type.name, method.name, method.desc)
        .filter(code -> !explained.add(code))
        .isPresent();
  }

  private void explainRegion(
      MethodFlow marked,
      Rule rule,
      Config config,
      Details details,
      PrivateStateHint hint,
      Consumer<String> out) {
    Deque<MethodFlow> open = new ArrayDeque<>(List.of(marked));
    int reached = 0;
    while (!open.isEmpty()) {
      MethodFlow flow = open.remove();
      Set<NaturalLoop> offloaded = new HashSet<>();
      List<String> lines = loops(flow, rule, flow == marked, details, offloaded);
      for (Block block : flow.order()) {
        if (offloaded.contains(flow.innermostLoop(block))
            || block.last().getOpcode() == Opcodes.ATHROW) {
          continue;
        }
        for (AbstractInsnNode instruction : block.instructions()) {
          if (instruction instanceof MethodInsnNode call && StreamPoint.isStreamLoop(call)) {
            lines.add(
                undecided(
                    flow.line(call) + "", "it depends on the function given to " + call.name));
          }
          MethodFlow callee = reached < MOST_CALLEES ? newCallee(instruction, config) : null;
          if (callee != null) {
            open.add(callee);
            reached++;
          }
        }
      }
      if (flow == marked && lines.isEmpty() && (marked.method().access & Opcodes.ACC_BRIDGE) == 0) {
        lines.add("  no loop of its own");
      }
      if (flow == marked && rule != Rule.STRICT) {
        hint.of(flow.method(), rule).ifPresent(lines::add);
      }
      if (!lines.isEmpty()) {
        String from = flow == marked ? "" : " (reached from " + name(marked) + ")";
        out.accept(name(flow) + from + "\n" + String.join("\n", lines));
      }
    }
  }

  /** One entry for each loop that is not inside an offloaded one. */
  private List<String> loops(
      MethodFlow flow, Rule rule, boolean marked, Details details, Set<NaturalLoop> offloaded) {
    List<String> lines = new ArrayList<>();
    for (NaturalLoop loop : flow.loops()) {
      if (offloaded.contains(loop.parent())) {
        offloaded.add(loop);
        continue;
      }
      String label = loop.label();
      List<String> ir = new ArrayList<>();
      Prediction prediction = predict(flow, loop, rule, marked, details.printingTo(ir));
      if (prediction instanceof Prediction.Offloaded planned) {
        offloaded.add(loop);
        Plan plan = planned.plan();
        lines.add(Feedback.offloaded(label, flow, loop, plan, planned.variant(), rule.math()));
        if (!planned.forAllSizes()) {
          lines.add(
              Feedback.note(
                  "the original runs for sizes at which two iterations meet in an element"));
        }
        if (when == Config.When.PROFITABLE) {
          lines.add(Feedback.note(SizeLimits.describe(flow, loop)));
        }
        if (DeviceProgram.whyUnsupported(plan, rule.math(), null).isEmpty()) {
          addKernels(plan, planned.variant(), rule.math(), details, ir);
        }
      } else if (prediction instanceof Prediction.Undecided open) {
        lines.add(undecided(label, open.why().detail()));
      } else if (prediction instanceof Prediction.Stays stays) {
        lines.add(Feedback.stays(label, stays.why()));
      }
      lines.addAll(ir);
    }
    return lines;
  }

  /** What an instruction calls or makes a lambda of, unless that is explained elsewhere. */
  private @Nullable MethodFlow newCallee(AbstractInsnNode at, Config config) {
    Optional<MethodCode> found = Optional.empty();
    if (at instanceof MethodInsnNode call) {
      found = resolve(call.owner, call.name, call.desc);
    } else if (at instanceof InvokeDynamicInsnNode lambda
        && lambda.bsmArgs.length > 1
        && lambda.bsmArgs[1] instanceof Handle body) {
      found = resolve(body.getOwner(), body.getName(), body.getDesc());
    }
    if (found.isEmpty() || !found.get().hasBody() || !explained.add(found.get())) {
      return null;
    }
    String owner = Type.getInternalName(found.get().owner());
    MethodNode method = found.get().method();
    return config.ruleFor(owner, method.name, method.desc).isPresent()
        ? null
        : MethodFlow.of(owner, method);
  }

  private Optional<MethodCode> resolve(String owner, String name, String descriptor) {
    try {
      Class<?> type = Class.forName(owner.replace('/', '.'), false, loader);
      return type.getClassLoader() != loader
          ? Optional.empty()
          : classes
              .resolve(type, name, descriptor)
              .filter(code -> code.owner().getClassLoader() == loader);
    } catch (ClassNotFoundException | LinkageError | SecurityException e) {
      return Optional.empty();
    }
  }

  private static String undecided(String label, String why) {
    return "  " + label + ": decided at entry: " + why;
  }

  private static String name(MethodFlow flow) {
    return flow.owner().replace('/', '.') + "#" + flow.method().name;
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }

  /** Adds the scheduled kernels as IR and as source, as far as they are asked for. */
  private static void addKernels(
      Plan plan, Variant variant, MathMode math, Details details, List<String> lines) {
    if (!details.kernels() && details.passes().isEmpty()) {
      return;
    }
    Schedule schedule = Scheduler.choose(plan, variant, SizeClass.ANY, math, Target.LARGE_GPU);
    for (Kernel kernel :
        new KernelBuilder(plan, variant, details.printingTo(lines)).kernels(schedule)) {
      if (details.kernels()) {
        CKernel source =
            new CKernel(
                kernel,
                variant,
                plan.reductions(),
                math,
                Target.LARGE_GPU.thresholds(),
                new ArrayList<>());
        lines.add(source.text().indent(6).stripTrailing());
      }
    }
  }

  private Prediction predict(
      MethodFlow flow, NaturalLoop loop, Rule rule, boolean marked, PassObserver observer) {
    Optional<LoopBoundary> boundary = LoopBoundary.of(flow, loop);
    if (boundary.isEmpty()) {
      return new Prediction.Stays(MissingGate.IN_EXPRESSION);
    }
    Refusal noGate = MissingGate.atExits(flow, boundary.get());
    if (noGate != null) {
      return new Prediction.Stays(noGate);
    }
    String name = flow.owner().replace('/', '.');
    try {
      Class<?> owner = Class.forName(name, false, loader);
      LoopSite site = new LoopSite(name, flow, loop, boundary.get(), owner, marked, false);
      LiveWorld world = new LiveWorld(program, null, false);
      Prediction prediction = SiteCompiler.predict(site, rule, world, observer);
      return when == Config.When.PROFITABLE ? SizeLimits.apply(prediction, flow, loop) : prediction;
    } catch (ClassNotFoundException | LinkageError | SecurityException e) {
      return new Prediction.Stays(
          new Refusal(Refusal.CALL, name + " cannot be loaded from this class path: " + e));
    } catch (RuntimeException e) {
      return new Prediction.Stays(new Refusal(Refusal.INTERNAL_ERROR, "internal error: " + e));
    }
  }
}
