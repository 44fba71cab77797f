package dev.updraft.run;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.bind.Binding;
import dev.updraft.bind.Variant;
import dev.updraft.codegen.CKernel;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.live.Values;
import dev.updraft.plan.Plan;
import dev.updraft.residency.Outcome;
import dev.updraft.residency.Placement;
import dev.updraft.residency.Residency;
import dev.updraft.residency.Use;
import dev.updraft.residency.Work;
import dev.updraft.residency.Workspace;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.Schedule;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The compiled kernels of one variant of a plan. */
public final class DeviceProgram {
  /** OpenCL promises 1,024 bytes of parameters. */
  private static final int MOST_PARAMETERS = 120;

  private record Stage(
      Kernel kernel, List<Memory> memories, List<Expr> arguments, Device.Kernel compiled) {}

  private final Device device;
  private final List<Stage> stages = new ArrayList<>();
  private final List<Refusal> faults = new ArrayList<>();

  /** Compiles. Throws {@link DeviceException} or {@link Refused} if that fails. */
  public DeviceProgram(
      Device device,
      Plan plan,
      Variant variant,
      MathMode math,
      Function<String, Device.Kernel> compiler) {
    this.device = device;
    for (Kernel kernel : Schedule.wide(plan, variant)) {
      CKernel text = new CKernel(kernel, variant, plan.reductions(), math, faults);
      if (text.arguments().size() + 3 * text.memories().size() > MOST_PARAMETERS) {
        throw Refused.tooLarge("its kernel would need over " + MOST_PARAMETERS + " parameters");
      }
      Device.Kernel compiled = compiler.apply(text.source(device.info().dialect()));
      stages.add(new Stage(kernel, text.memories(), text.arguments(), compiled));
    }
  }

  /** Why a device, or with null every device, cannot compute a plan as Java does. */
  public static Optional<String> objection(Plan plan, MathMode math, @Nullable DeviceInfo device) {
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
    for (Stage stage : stages) {
      double points = 1;
      for (int extent : Geometry.extents(stage.kernel(), binding)) {
        points *= extent;
      }
      most = Math.max(most, points);
    }
    return most;
  }

  /** Throws {@link Refused} if the launch was undone. */
  public Outcome run(Launch launch, List<Use> uses, Residency residency) {
    Run run = new Run(launch);
    boolean mayFault = launch.binding().variant().mayFault();
    Outcome outcome = residency.launch(device, launch.scope(), launch.site(), uses, mayFault, run);
    if (outcome == Outcome.FAULTED) {
      throw new Refused(faults.get(run.fault - 1));
    }
    if (outcome == Outcome.DONE) {
      launch.finish(run.sums);
    }
    return outcome;
  }

  /** Runs and undoes a launch. Throws {@link Refused} if it faults; false if it could not run. */
  public boolean rehearse(Launch launch, List<Use> uses, Residency residency) {
    Run run = new Run(launch);
    Work undone =
        (placements, workspace) -> {
          run.run(placements, workspace);
          return false;
        };
    Outcome outcome = residency.launch(device, launch.scope(), launch.site(), uses, true, undone);
    if (run.fault != 0) {
      throw new Refused(faults.get(run.fault - 1));
    }
    return outcome == Outcome.FAULTED;
  }

  /** Reads all that it needs of the program before the device is taken. */
  private final class Run implements Work {
    private final Variant variant;
    private final int sumCount;
    private final List<Grid> grids = new ArrayList<>();
    private final List<List<Object>> extents = new ArrayList<>();
    private final List<List<Object>> scalars = new ArrayList<>();
    private final Map<Memory, Integer> places = new HashMap<>();
    private final Map<Memory, Long> scratchBytes = new HashMap<>();
    private int fault;
    private long[] sums = {};

    Run(Launch launch) {
      variant = launch.binding().variant();
      sumCount = launch.plan().root().carried().size();
      for (Stage stage : stages) {
        int[] sizes = Geometry.extents(stage.kernel(), launch.binding());
        List<Object> boxed = new ArrayList<>();
        for (int size : sizes) {
          boxed.add(size);
        }
        extents.add(boxed);
        grids.add(
            Geometry.of(stage.kernel(), sizes, launch.plan().promises().group(), device.info()));
        List<Object> own = new ArrayList<>();
        stage.arguments().forEach(value -> own.add(box(value, launch.values())));
        scalars.add(own);
        for (Memory memory : stage.memories()) {
          if (memory.storage() == Memory.Storage.SCRATCH) {
            scratchBytes.put(memory, Math.max(1, launch.size(memory)) * memory.element().bytes());
          } else {
            places.put(memory, launch.indexOf(memory));
          }
        }
      }
    }

    @Override
    public boolean run(List<Placement> placements, Workspace workspace) {
      Grid last = grids.get(grids.size() - 1);
      int count = sumCount == 0 ? 0 : sumCount * last.groupsX() * last.groupsY() * last.groupsZ();
      Device.Buffer status = workspace.scratch((1L + count) * Long.BYTES);
      Map<Memory, Device.Buffer> scratch = new HashMap<>();
      scratchBytes.forEach((memory, bytes) -> scratch.put(memory, workspace.scratch(bytes)));
      if (variant.mayFault()) {
        workspace.zero(status, Long.BYTES);
      }
      for (int i = 0; i < stages.size(); i++) {
        List<Object> arguments = new ArrayList<>();
        arguments.add(status);
        arguments.addAll(extents.get(i));
        for (Memory memory : stages.get(i).memories()) {
          Integer place = places.get(memory);
          if (place == null) {
            arguments.add(Objects.requireNonNull(scratch.get(memory)));
          } else {
            addPlacement(arguments, placements.get(place));
          }
        }
        arguments.addAll(scalars.get(i));
        workspace.launch(stages.get(i).compiled(), arguments, grids.get(i));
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

  private static void addPlacement(List<Object> arguments, Placement placement) {
    arguments.add(placement.buffer());
    arguments.add(placement.offset());
    Device.Buffer mask = placement.mask();
    if (mask != null) {
      arguments.add(mask);
    }
  }

  private static Object box(Expr value, Values values) {
    long bits = values.applyAsLong(value);
    return switch (value.kind()) {
      case LONG -> Long.valueOf(bits);
      case FLOAT -> Float.valueOf(Arithmetic.asFloat(bits));
      case DOUBLE -> Double.valueOf(Arithmetic.asDouble(bits));
      default -> Integer.valueOf((int) bits);
    };
  }
}
