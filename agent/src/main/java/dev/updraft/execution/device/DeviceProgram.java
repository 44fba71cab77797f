package dev.updraft.execution.device;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.bind.Binding;
import dev.updraft.bind.Variant;
import dev.updraft.codegen.CKernel;
import dev.updraft.codegen.RoundedFunctions;
import dev.updraft.codegen.operators.COperators;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Restructuring;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.launch.KernelWork;
import dev.updraft.residency.launch.Workspace;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.stream.Command;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.KernelBuilder;
import dev.updraft.schedule.Schedule;
import dev.updraft.schedule.ScheduleThresholds;
import dev.updraft.schedule.Target;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The compiled kernels of a plan, for one set of proved facts and one schedule. */
public final class DeviceProgram {
  /** What a program is compiled from. The schedule must have been chosen for the rest. */
  public record Source(
      Plan plan, Variant variant, MathMode math, Schedule schedule, Target target) {}

  /** The calls of a program's kernels for the values of one entry. */
  public static final class Calls {
    private final DeviceProgram program;

    /** Empty if the calls are made step by step. */
    private final List<CompiledKernel.Call> each = new ArrayList<>();

    private final Map<Memory, Long> scratchBytes = new HashMap<>();

    /** The proof and the values that they were made from, if they may serve other entries. */
    private final Binding binding;

    private final long[] inputs;

    private Calls(DeviceProgram program, ProvedEntry launch) {
      this.program = program;
      binding = launch.binding();
      inputs = new long[program.inputs.length];
      Arrays.setAll(inputs, i -> launch.values().applyAsLong(program.inputs[i]));
      for (CompiledKernel kernel : program.kernels) {
        if (!hasSteps(launch.plan())) {
          each.add(kernel.call(launch));
        }
        for (Memory memory : kernel.memories()) {
          if (memory.storage() == Memory.Storage.SCRATCH) {
            scratchBytes.put(memory, launch.scratchBytes(memory));
          }
        }
      }
    }

    public boolean areOf(DeviceProgram other) {
      return program == other;
    }

    /** Whether they are the calls of another launch of the same peeled iteration too. */
    @SuppressWarnings("ReferenceEquality")
    public boolean serve(ProvedEntry launch) {
      boolean same = launch.binding() == binding;
      for (int i = 0; same && i < inputs.length; i++) {
        same = launch.values().applyAsLong(program.inputs[i]) == inputs[i];
      }
      return same;
    }
  }

  /** A loop whose values are doubtful so many times in a row is left to the threads. */
  private static final int MOST_DOUBTED = 3;

  private final Device device;
  private final Source source;
  private final Consumer<String> trace;
  private final List<CompiledKernel> kernels = new ArrayList<>();
  private final KernelBatches batches;
  private final List<Refusal> faults = new ArrayList<>();
  private final @Nullable StencilSweeps sweeps;
  private volatile boolean hasRun;

  /** All that the calls of a peeled iteration take from an entry's values. Else it is empty. */
  private final Expr[] inputs;

  /** Whether a launch may have to be undone because the JVM rounds a value the other way. */
  private final boolean mayDoubt;

  /** The launches in a row that have been undone for that. */
  private final AtomicInteger doubted = new AtomicInteger();

  /**
   * Compiles. Throws {@link DeviceException} or {@link Refused} if that fails.
   *
   * @param compiler gets the sources of all its kernels at once
   * @param later compiles the kernels that only make it faster, and deals with their failures
   * @param trace is told the schedule of each kernel when that has been launched for the first time
   */
  public DeviceProgram(
      Device device,
      Source source,
      Function<List<String>, List<Device.Kernel>> compiler,
      Executor later,
      Consumer<String> trace) {
    this.device = device;
    this.source = source;
    this.trace = trace;
    KernelCompilation compiling = new KernelCompilation(device, source, faults, compiler);
    KernelBuilder builder = new KernelBuilder(source.plan(), source.variant(), PassObserver.NONE);
    List<Kernel> built = builder.kernels(source.schedule());
    List<CKernel> texts = built.stream().map(compiling::text).toList();
    batches = new KernelBatches(texts, source.plan().isPeeled() && source.target().gpu());
    kernels.addAll(compiling.compile(texts, batches));
    if (hasSteps(source.plan()) && kernels.stream().anyMatch(kernel -> !kernel.table().isEmpty())) {
      throw Refused.tooLarge("its kernels would need a new table of values for each step");
    }
    inputs =
        kernels.stream()
            .filter(kernel -> source.plan().isPeeled())
            .flatMap(CompiledKernel::inputs)
            .distinct()
            .toArray(Expr[]::new);
    mayDoubt = kernels.stream().anyMatch(kernel -> kernel.rounded().doubts() != null);
    ScheduleThresholds thresholds = source.target().thresholds();
    sweeps =
        builder
            .temporalBlocking(source.schedule(), built)
            .filter(blocking -> !mayDoubt)
            .map(
                blocking ->
                    new StencilSweeps(blocking, thresholds, compiling::compile, later, trace))
            .orElse(null);
  }

  /** Whether its calls are made step by step, and not all before the first kernel. */
  private static boolean hasSteps(Plan plan) {
    return plan.restructuring() != null && !plan.isPeeled();
  }

  /** Why a device, or with null every device, cannot compute a plan as Java does. */
  public static Optional<String> whyUnsupported(
      Plan plan, MathMode math, @Nullable DeviceInfo device) {
    Op op =
        RoundedFunctions.unsupported(Statements.inputs(List.of(plan.root())), math).orElse(null);
    if (op != null) {
      return Optional.of(
          "no device gives this JVM's last bit of "
              + Intrinsics.javaName(op)
              + (Intrinsics.isInexact(op) ? "; math: spec allows the difference" : ""));
    }
    if (device != null && !device.exactFloats() && math != MathMode.FAST) {
      return plan.operations().stream()
          .filter(COperators::computesOnFloats)
          .findAny()
          .map(operation -> device.name() + " does not round floats as Java does");
    }
    return Optional.empty();
  }

  public DeviceInfo device() {
    return device.info();
  }

  /** Makes its device the one in use, without a launch. */
  public void connect(Residency residency, String site) {
    residency.use(device, site);
  }

  /** The threads that the widest kernel can keep busy. */
  public double points(Binding binding) {
    double most = 1;
    for (CompiledKernel kernel : kernels) {
      most = Math.max(most, kernel.points(binding));
    }
    return most;
  }

  /** The longest chain of work in a launch, over the kernels that give a point to one thread. */
  public double workOfOneThread(Binding binding) {
    double work = 0;
    for (CompiledKernel kernel : kernels) {
      work += kernel.kernel().group() == null ? kernel.operations().ofLongestIteration(binding) : 0;
    }
    return work;
  }

  /** Reads the values that the kernels need of an entry. */
  public Calls calls(ProvedEntry launch) {
    return new Calls(this, launch);
  }

  /**
   * Throws {@link Refused} if the launch faulted. {@link LaunchOutcome#FAULTED} means that it was
   * undone for a value that only the JVM can compute. See {@link KernelWork#replay}.
   */
  public LaunchOutcome run(
      ProvedEntry launch,
      Calls calls,
      List<ArrayUse> uses,
      Residency residency,
      @Nullable Runnable replay) {
    Run run = new Run(launch, calls);
    boolean mayFault = mayDoubt || launch.binding().variant().mayFault();
    LaunchOutcome outcome =
        launch.whileOpen(
            () ->
                residency.launch(
                    device, launch.scope(), launch.site(), uses, mayFault, run.replayedBy(replay)));
    if (outcome == LaunchOutcome.FAULTED && run.fault == 0) {
      return doubted.incrementAndGet() < MOST_DOUBTED ? outcome : LaunchOutcome.FAILED;
    } else if (outcome == LaunchOutcome.FAULTED) {
      throw new Refused(faults.get(run.fault - 1));
    }
    if (outcome == LaunchOutcome.DONE) {
      doubted.set(0);
      launch.finish(run.sums);
      if (!hasRun) {
        hasRun = true;
        source.schedule().nests().forEach(nest -> trace.accept(nest.toString()));
      }
    }
    return outcome;
  }

  /** Runs and undoes a launch. Throws {@link Refused} if it faults; false if it could not run. */
  public boolean warmUp(ProvedEntry launch, List<ArrayUse> uses, Residency residency) {
    Run run = new Run(launch, calls(launch));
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

  /** One launch. It reads the program's values when it is made, before the device is locked. */
  private final class Run implements KernelWork {
    private final Variant variant;
    private final int sumCount;
    private final List<CompiledKernel.Call> calls;
    private final Optional<StencilSweeps.Entry> sweep;
    private final @Nullable TreeLaunch steps;
    private final @Nullable Memory results;
    private final Map<Memory, Long> scratchBytes;
    private int fault;
    private long[] sums = {};

    Run(ProvedEntry launch, Calls made) {
      calls = made.each;
      scratchBytes = made.scratchBytes;
      variant = launch.binding().variant();
      sumCount = launch.plan().root().carried().size();
      Restructuring restructuring = hasSteps(launch.plan()) ? launch.plan().restructuring() : null;
      steps =
          restructuring == null
              ? null
              : new TreeLaunch(launch, restructuring, source.schedule(), kernels);
      results = restructuring == null ? null : restructuring.results();
      sweep = sweeps == null ? Optional.empty() : sweeps.entry(launch, calls.get(0));
    }

    @Override
    public boolean run(List<BufferView> placements, Workspace workspace) {
      int count = sumCount == 0 || steps != null ? 0 : sumCount * groupsOfLastCall();
      boolean reports = variant.mayFault() || steps != null || count > 0;
      Device.Buffer status =
          reports ? workspace.scratch((1L + count) * Long.BYTES) : Device.NO_BUFFER;
      Map<Memory, Device.Buffer> scratch = new HashMap<>();
      scratchBytes.forEach((memory, bytes) -> scratch.put(memory, workspace.scratch(bytes)));
      if (variant.mayFault() || steps != null) {
        workspace.zero(status, Long.BYTES);
      }
      kernels.forEach(kernel -> kernel.clearDoubts(workspace, scratch));
      List<CompiledKernel.Call> ready = new ArrayList<>(calls.size());
      calls.forEach(call -> ready.add(call.withTableIn(workspace)));
      Function<CompiledKernel.Call, List<Object>> arguments =
          call -> call.arguments(status, placements, scratch);
      if (steps != null) {
        steps.forEachCall(
            call ->
                workspace.submit(
                    new Command.Launch(
                        call.kernel().compiled(), arguments.apply(call), call.grid())),
            () -> workspace.read(status, Long.BYTES).getInt(0) == 0);
      } else if (sweep.isPresent()) {
        workspace.submit(sweep.get().placed(status, placements));
      } else {
        batches.forEachLaunch(ready, arguments, workspace::submit);
      }
      if (variant.mayFault() || count > 0) {
        ByteBuffer answer = workspace.read(status, (1 + count) * Long.BYTES);
        fault = variant.mayFault() ? answer.getInt(0) : 0;
        sums = new long[count];
        answer.asLongBuffer().get(1, sums);
      }
      if (results != null && fault == 0) {
        sums = new long[sumCount];
        Device.Buffer buffer = Objects.requireNonNull(scratch.get(results));
        workspace.read(buffer, sumCount * Long.BYTES).asLongBuffer().get(0, sums);
      }
      return fault == 0
          && (!mayDoubt
              || kernels.stream().allMatch(kernel -> kernel.isConfirmed(workspace, scratch)));
    }

    private int groupsOfLastCall() {
      Grid last = calls.get(calls.size() - 1).grid();
      return last.groupsX() * last.groupsY() * last.groupsZ();
    }
  }
}
