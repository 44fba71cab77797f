package dev.updraft.schedule;

import dev.updraft.bind.Binding;
import dev.updraft.driver.Compilation;
import dev.updraft.driver.TestWorld;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.PassObserver;
import dev.updraft.lift.Iterations;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import java.util.List;

/** A method of {@link Samples}, taken through binding and scheduling for a target. */
record ScheduledLoop(Plan plan, Binding binding, Target target, Schedule schedule) {
  static ScheduledLoop of(Target target, String method, Object... arguments) {
    return of(target, Promises.NONE, method, arguments);
  }

  static ScheduledLoop of(Target target, Promises promises, String method, Object... arguments) {
    Plan plan = new Compilation(Samples.class, method, promises, Iterations.ALL, arguments).plan();
    return bind(plan, target, arguments);
  }

  static ScheduledLoop bind(Plan plan, Target target, Object... arguments) {
    Binding binding = Binding.of(plan, new TestWorld(arguments));
    SizeClass sizes = SizeClass.of(plan, binding, target.thresholds());
    Schedule schedule = Scheduler.choose(plan, binding.variant(), sizes, MathMode.EXACT, target);
    return new ScheduledLoop(plan, binding, target, schedule);
  }

  /** The mapping of the first nest, in words. */
  String mapping() {
    return schedule.nests().get(0).mapping().toString();
  }

  KernelBuilder builder(PassObserver observer) {
    return new KernelBuilder(plan, binding.variant(), observer);
  }

  List<Kernel> kernels() {
    return builder(PassObserver.NONE).kernels(schedule);
  }

  GridSelection.Shape grid() {
    Kernel kernel = kernels().get(0);
    return GridSelection.of(
        kernel, GridSelection.extents(kernel, binding), plan.promises().group(), target);
  }
}
