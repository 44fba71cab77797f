package dev.updraft.execution.device;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.bind.Binding;
import dev.updraft.bind.Variant;
import dev.updraft.codegen.CKernel;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.scope.KernelWork;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.scope.Workspace;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.Scheduler;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The compiled kernels of one variant of a plan. */
public final class DeviceProgram {

  /** Gives a CPU the kernels of a GPU, which it takes many seconds to compile. */
  private static final boolean AS_FOR_GPU = Boolean.getBoolean("updraft.gpu-kernels");

  private final Device device;
  private final List<CompiledKernel> stages = new ArrayList<>();
  private final List<Refusal> faults = new ArrayList<>();

  private final @Nullable StencilSweeps sweeps;

  /**
   * Compiles. Throws {@link DeviceException} or {@link Refused} if that fails.
   *
   * @param later compiles the kernels that only make it faster, and deals with their failures
   */
  public DeviceProgram(
      TemporalBlockingDevice device,
      Plan plan,
      Variant variant,
      MathMode math,
      Function<String, Device.Kernel> compiler,
      Executor later) {
    this.device = device;
    Function<Kernel, CompiledKernel> compile =
        kernel ->
            CompiledKernel.of(
                new CKernel(kernel, variant, plan.reductions(), math, faults),
                device.info(),
                compiler);
    boolean fastLocal =
        (device.info().gpu() || AS_FOR_GPU)
            && device.info().largestGroup() >= CKernel.LARGEST_GROUP;
    List<Kernel> kernels = Scheduler.wide(plan, variant, math, fastLocal);
    kernels.forEach(kernel -> stages.add(compile.apply(kernel)));
    sweeps =
        Scheduler.fusion(plan, variant, kernels)
            .filter(fusion -> fastLocal)
            .map(fusion -> new StencilSweeps(fusion, compile, later))
            .orElse(null);
  }

  /** Why a device, or with null every device, cannot compute a plan as Java does. */
  public static Optional<String> whyUnsupported(
      Plan plan, MathMode math, @Nullable DeviceInfo device) {
    for (Expr operation : plan.operations()) {
      Op op = Objects.requireNonNull(operation.op());
      if (!Intrinsics.runsOnDevice(op, operation.operand(0).kind(), math)) {
        return Optional.of(
            "no device gives this JVM's last bit of "
                + Intrinsics.javaName(op)
                + (Intrinsics.isInexact(op) ? "; math: spec allows the difference" : ""));
      }
    }
    if (device != null) {
      Set<Kind> kinds = EnumSet.noneOf(Kind.class);
      Statements.parts(Statements.inputs(List.of(plan.root())))
          .forEach(part -> kinds.add(part.kind()));
      if (kinds.contains(Kind.DOUBLE) && !device.doubles()) {
        return Optional.of(device.name() + " has no doubles");
      }
      if (kinds.contains(Kind.FLOAT) && !device.exactFloats() && math != MathMode.FAST) {
        return Optional.of(device.name() + " does not round floats as Java does");
      }
    }
    return Optional.empty();
  }

  public DeviceInfo device() {
    return device.info();
  }

  /** The threads that the widest kernel can keep busy. */
  public double points(Binding binding) {
    double most = 1;
    for (CompiledKernel stage : stages) {
      most = Math.max(most, stage.points(binding));
    }
    return most;
  }

  /** Throws {@link Refused} if the launch was undone. */
  public LaunchOutcome run(ProvedEntry launch, List<ArrayUse> uses, Residency residency) {
    Run run = new Run(launch);
    boolean mayFault = launch.binding().variant().mayFault();
    LaunchOutcome outcome =
        residency.launch(device, launch.scope(), launch.site(), uses, mayFault, run);
    if (outcome == LaunchOutcome.FAULTED) {
      throw new Refused(faults.get(run.fault - 1));
    }
    if (outcome == LaunchOutcome.DONE) {
      launch.finish(run.sums);
    }
    return outcome;
  }

  /** Runs and undoes a launch. Throws {@link Refused} if it faults; false if it could not run. */
  public boolean warmUp(ProvedEntry launch, List<ArrayUse> uses, Residency residency) {
    Run run = new Run(launch);
    KernelWork undone =
        (placements, workspace) -> {
          run.run(placements, workspace);
          return false;
        };
    LaunchOutcome outcome =
        residency.launch(device, launch.scope(), launch.site(), uses, true, undone);
    if (run.fault != 0) {
      throw new Refused(faults.get(run.fault - 1));
    }
    return outcome == LaunchOutcome.FAULTED;
  }

  /** Reads all that it needs of the program before the device is taken. */
  private final class Run implements KernelWork {
    private final Variant variant;
    private final int sumCount;
    private final List<CompiledKernel.Call> calls = new ArrayList<>();
    private final Optional<StencilSweeps.Entry> sweep;
    private final Map<Memory, Long> scratchBytes = new HashMap<>();
    private int fault;
    private long[] sums = {};

    Run(ProvedEntry launch) {
      variant = launch.binding().variant();
      sumCount = launch.plan().root().carried().size();
      for (CompiledKernel stage : stages) {
        calls.add(stage.call(launch, device.info()));
        for (Memory memory : stage.memories()) {
          if (memory.storage() == Memory.Storage.SCRATCH) {
            scratchBytes.put(memory, Math.max(1, launch.size(memory)) * memory.element().bytes());
          }
        }
      }
      sweep = sweeps == null ? Optional.empty() : sweeps.entry(launch, calls.get(0), device.info());
    }

    @Override
    public boolean run(List<BufferView> placements, Workspace workspace) {
      Grid last = calls.get(calls.size() - 1).grid();
      int count = sumCount == 0 ? 0 : sumCount * last.groupsX() * last.groupsY() * last.groupsZ();
      Device.Buffer status = workspace.scratch((1L + count) * Long.BYTES);
      Map<Memory, Device.Buffer> scratch = new HashMap<>();
      scratchBytes.forEach((memory, bytes) -> scratch.put(memory, workspace.scratch(bytes)));
      if (variant.mayFault()) {
        workspace.zero(status, Long.BYTES);
      }
      for (CompiledKernel.Call call : calls) {
        if (sweep.isPresent()) {
          workspace.launch(sweep.get().placed(status, placements), List.of(), call.grid());
        } else {
          List<Object> arguments = call.arguments(status, placements, scratch);
          workspace.launch(call.stage().compiled(), arguments, call.grid());
        }
      }
      if (variant.mayFault() || count > 0) {
        ByteBuffer answer = workspace.read(status, (1 + count) * Long.BYTES);
        fault = variant.mayFault() ? answer.getInt(0) : 0;
        sums = new long[count];
        answer.asLongBuffer().get(1, sums);
      }
      return fault == 0;
    }
  }
}
