package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.updraft.backend.Device;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.opencl.OpenCl;
import dev.updraft.bind.Binding;
import dev.updraft.codegen.CKernel;
import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.LiveProgram;
import dev.updraft.execution.live.LiveWorld;
import dev.updraft.execution.live.SiteCompiler;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Loop;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Statements;
import dev.updraft.lift.Iterations;
import dev.updraft.plan.Plan;
import dev.updraft.schedule.FusibleNests;
import dev.updraft.schedule.SizeClass;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopSite;
import fixtures.Nests;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.Type;

/** Which kernels may run an entry while those for its own sizes are being compiled. */
class VariantProgramsTest {
  private static final Classes CLASSES = Classes.withoutAgent();

  @Test
  void onlyKernelsWithoutFixedTripsStandInAndNeverForASumInBlocks() {
    LiveValues locals = new LiveValues(8);
    for (int slot = 0; slot < 3; slot++) {
      locals.setReference(slot, new float[99]);
    }
    locals.setBits(3, 9);
    LiveProgram program = new LiveProgram(CLASSES);
    EntryValues values = new EntryValues(program, locals, null, "test");
    Plan plan = plan(new LiveWorld(program, values, true));
    VariantPrograms programs =
        new VariantPrograms(
            plan, Binding.of(plan, values).variant(), MathMode.EXACT, Tuning.DEFAULT);
    Loop inner = Statements.all(plan.root().body(), Loop.class).get(0);
    SizeClass unrolled =
        new SizeClass(1, Set.of(), Map.of(inner.counter(), 9), false, FusibleNests.NONE);

    try (Device device = OpenCl.offers(KernelCache.NONE).get(0).open()) {
      DeviceProgram forNine = compile(programs, device, unrolled);
      assertNull(programs.standInFor(SizeClass.ANY));
      DeviceProgram forAll = compile(programs, device, SizeClass.ANY);
      assertNotSame(forNine, forAll);
      assertSame(forAll, programs.standInFor(unrolled));
      assertNull(
          programs.standInFor(new SizeClass(1, Set.of(), Map.of(), true, FusibleNests.NONE)));
    }
  }

  private static DeviceProgram compile(VariantPrograms programs, Device device, SizeClass sizes) {
    return programs.onDevice(
        device, "test", sizes, sources -> device.compileAll(sources, CKernel.ENTRY), Runnable::run);
  }

  private static Plan plan(LiveWorld world) {
    MethodFlow flow =
        MethodFlow.of(
            Type.getInternalName(Nests.class),
            CLASSES.methods(Nests.class, "ikj"::equals).get(0).method());
    NaturalLoop loop = flow.loops().get(0);
    LoopBoundary boundary = LoopBoundary.of(flow, loop).orElseThrow();
    LoopSite site = new LoopSite("test", flow, loop, boundary, Nests.class, true, false);
    Verdict verdict =
        SiteCompiler.compile(
            site, Rule.STRICT, world, Iterations.ALL, Exprs.MOST_EXPRESSIONS, PassObserver.NONE);
    return assertInstanceOf(Verdict.Planned.class, verdict).plan();
  }
}
