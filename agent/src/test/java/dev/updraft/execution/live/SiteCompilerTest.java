package dev.updraft.execution.live;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Binding;
import dev.updraft.bind.Variant;
import dev.updraft.config.Config;
import dev.updraft.config.ConfigReader;
import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.Iterations;
import dev.updraft.log.Log;
import dev.updraft.plan.Plan;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.scope.Scope;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.KernelBuilder;
import dev.updraft.schedule.ScheduleThresholds;
import dev.updraft.schedule.Scheduler;
import dev.updraft.schedule.SizeClass;
import dev.updraft.schedule.Target;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopSite;
import fixtures.Nests;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodNode;

/** How a config's loop keys and a running program's values reach the compiler. */
class SiteCompilerTest {
  private static final Classes CLASSES = Classes.withoutAgent();

  private EntryValues values;
  private Rule rule = Rule.STRICT;

  @Test
  void newSizesChangeNoKernelAndProvedChecksAreGone() {
    Plan plan = plan("ikj", new float[99], new float[99], new float[99], 3);
    Variant small = Binding.of(plan, values).variant();
    enter(new float[99], new float[99], new float[99], 9);

    assertEquals(small, Binding.of(plan, values).variant());
    assertFalse(small.mayFault());
  }

  @Test
  void aScatterRunsOnlyOnThePromiseThatItIsIndependent() {
    Object[] arguments = {new int[9], new float[9]};
    Plan plain = plan("scatter", arguments);
    assertThrows(Refused.class, () -> Binding.of(plain, values));

    configure("{index: 0, independent: true}");

    assertTrue(Binding.of(plan("scatter", arguments), values).variant().mayFault());
  }

  @Test
  void seqAndCollapseKeepLoopsInOrder() {
    for (String keys : List.of("{index: 1, seq: true}", "{index: 0, collapse: 1}")) {
      configure(keys);
      assertEquals(1, kernels(plan("byColumns", new float[81], 9)).get(0).axes().size(), keys);
    }
    configure("{index: 0, seq: true}");
    Verdict verdict = verdict("byColumns", new float[81], 9);
    assertEquals(Refusal.SEQ, assertInstanceOf(Verdict.Stays.class, verdict).why().reason());
  }

  private void configure(String keys) {
    rule =
        ConfigReader.parse("offload: [{method: 'a.B#c', loops: [" + keys + "]}]").offload().get(0);
  }

  private List<Kernel> kernels(Plan plan) {
    Binding binding = Binding.of(plan, values);
    Target target = new Target(true, 132, 1024, 48 << 10, ScheduleThresholds.DEFAULT);
    SizeClass sizes = SizeClass.of(plan, binding, target.thresholds());
    return new KernelBuilder(plan, binding.variant(), PassObserver.NONE)
        .kernels(Scheduler.choose(plan, binding.variant(), sizes, MathMode.EXACT, target));
  }

  private Plan plan(String name, Object... arguments) {
    return assertInstanceOf(Verdict.Planned.class, verdict(name, arguments)).plan();
  }

  /** Of the first loop of a method, whose locals but the parameters are 0 as it starts. */
  private Verdict verdict(String name, Object... arguments) {
    MethodNode method = CLASSES.methods(Nests.class, name::equals).get(0).method();
    MethodFlow flow = MethodFlow.of(Type.getInternalName(Nests.class), method);
    NaturalLoop loop = flow.loops().get(0);
    LoopBoundary boundary = LoopBoundary.of(flow, loop).orElseThrow();
    LoopSite site = new LoopSite(name, flow, loop, boundary, Nests.class, true, false);
    enter(arguments);
    LiveWorld world = new LiveWorld(new LiveProgram(CLASSES), values, true);
    return SiteCompiler.compile(
        site, rule, world, Iterations.ALL, Exprs.MOST_EXPRESSIONS, PassObserver.NONE);
  }

  private void enter(Object... arguments) {
    LiveValues locals = new LiveValues(16);
    for (int slot = 0; slot < arguments.length; slot++) {
      locals.setReference(slot, arguments[slot]);
      locals.setBits(slot, arguments[slot] instanceof Integer number ? number : 0);
    }
    Scope scope = new Residency(Config.DEFAULT, Log.none()).newScope();
    values = new EntryValues(new LiveProgram(CLASSES), locals, scope, "test");
  }
}
