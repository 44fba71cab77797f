package dev.updraft.tools.explain;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Binding;
import dev.updraft.bind.Variant;
import dev.updraft.config.Config;
import dev.updraft.config.ConfigReader;
import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.LiveProgram;
import dev.updraft.execution.live.LiveWorld;
import dev.updraft.execution.live.SiteCompiler;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Loop;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Memory;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.lift.Iterations;
import dev.updraft.log.Log;
import dev.updraft.plan.Plan;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.scope.Scope;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.KernelBuilder;
import dev.updraft.schedule.KernelObserver;
import dev.updraft.schedule.ScheduleThresholds;
import dev.updraft.schedule.Scheduler;
import dev.updraft.schedule.SizeClass;
import dev.updraft.schedule.Target;
import dev.updraft.schedule.Tile;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopSite;
import fixtures.Nests;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** What lifting, planning, binding and scheduling make of compiled loops. */
class PassesTest {
  private static final Classes CLASSES = Classes.withoutAgent();
  private static final int LARGE = 2048;

  private EntryValues values;
  private Rule rule = Rule.STRICT;

  @Test
  void aProductInIkjOrderGetsAThreadPerElementAndKeepsItInARegister() {
    Plan plan = plan("ikj", new float[9], new float[9], new float[9], 3);

    Kernel kernel = kernels(plan).get(0);

    List<Loop> loops = Statements.all(plan.root().body(), Loop.class);
    assertEquals(List.of(loops.get(1).counter(), plan.root().counter()), counters(kernel.axes()));
    List<Loop> inOrder = Statements.all(kernel.body(), Loop.class);
    assertEquals(List.of(loops.get(0).counter()), counters(inOrder));
    assertEquals(Set.of(), Statements.written(inOrder));
  }

  @Test
  void aLargeProductIsTiledSoThatSixteenLoadsServeSixtyFourPoints() {
    float[] matrix = new float[LARGE * LARGE];
    Kernel kernel = kernels(plan("ikj", matrix, matrix, matrix.clone(), LARGE), false).get(0);

    assertEquals(new Tile(8, 8), kernel.tile());
    assertEquals(16, Statements.all(kernel.body(), Loop.class).get(0).body().size());
  }

  @Test
  void withFastLocalMemoryAWorkGroupSharesThoseLoads() {
    float[] matrix = new float[LARGE * LARGE];
    Kernel kernel = kernels(plan("ikj", matrix, matrix, matrix.clone(), LARGE), true).get(0);

    List<Loop> loops = Statements.all(kernel.body(), Loop.class);
    List<Access> loads = Statements.all(loops.get(loops.size() - 1).body(), Access.class);
    assertEquals(new Tile(128, 128), kernel.tile());
    assertNotNull(kernel.group());
    assertEquals(
        Collections.nCopies(16, Memory.Storage.GROUP),
        loads.stream().map(load -> load.memory().storage()).toList());
  }

  @Test
  void newSizesChangeNoKernelAndProvedChecksAreGone() {
    Plan plan = plan("ikj", new float[99], new float[99], new float[99], 3);
    Variant small = Binding.of(plan, values).variant();
    enter(new float[99], new float[99], new float[99], 9);

    assertEquals(small, Binding.of(plan, values).variant());
    assertFalse(small.mayFault());
  }

  @Test
  void aValueThatAnEarlierPhaseOverwritesIsHandedOn() {
    List<Kernel> kernels = kernels(plan("eliminate", new double[9][9], new double[9], 9));

    assertEquals(List.of(1, 2), kernels.stream().map(kernel -> kernel.axes().size()).toList());
    assertEquals(
        List.of(Memory.Storage.HOST, Memory.Storage.SCRATCH),
        Statements.written(kernels.get(0).body()).stream().map(Memory::storage).toList());
  }

  @Test
  void aSumOverTwoLoopsIsSpreadOverBoth() {
    Kernel kernel = kernels(plan("total", new int[9][9], 9)).get(0);

    assertEquals(2, kernel.axes().size());
    assertEquals(1, kernel.sums().size());
  }

  @Test
  void aColumnWalkPutsTheOuterLoopOnNeighbouringThreads() {
    Plan plan = plan("byColumns", new float[81], 9);

    assertEquals(plan.root().counter(), kernels(plan).get(0).axes().get(0).counter());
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

  private static List<Expr> counters(List<Loop> loops) {
    return loops.stream().map(Loop::counter).toList();
  }

  private List<Kernel> kernels(Plan plan) {
    return kernels(plan, true);
  }

  private List<Kernel> kernels(Plan plan, boolean fastLocal) {
    Binding binding = Binding.of(plan, values);
    Target target = new Target(fastLocal, 132, 1024, 48 << 10, ScheduleThresholds.DEFAULT);
    SizeClass sizes = SizeClass.of(plan, binding, target.thresholds());
    return new KernelBuilder(plan, binding.variant(), KernelObserver.NONE)
        .kernels(Scheduler.choose(plan, binding.variant(), sizes, MathMode.EXACT, target));
  }

  private Plan plan(String name, Object... arguments) {
    return assertInstanceOf(Verdict.Planned.class, verdict(name, arguments)).plan();
  }

  /** Of the first loop of a method, whose locals but the parameters are 0 as it starts. */
  private Verdict verdict(String name, Object... arguments) {
    ClassNode type = CLASSES.declaration(Nests.class).orElseThrow();
    MethodNode method =
        type.methods.stream().filter(one -> one.name.equals(name)).findAny().orElseThrow();
    MethodFlow flow = MethodFlow.of(type.name, method);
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
