package dev.updraft.execution.device;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.bind.Binding;
import dev.updraft.bind.OperationCount;
import dev.updraft.codegen.CKernel;
import dev.updraft.codegen.RoundedFunctions;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Memory;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.launch.Workspace;
import dev.updraft.schedule.GridSelection;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A compiled kernel, with the parameters that {@link CKernel} gave it. */
record CompiledKernel(
    Kernel kernel,
    List<Memory> memories,
    List<Expr> arguments,
    List<Expr> table,
    RoundedFunctions rounded,
    OperationCount operations,
    Target target,
    Device.Kernel compiled) {
  /** A kernel with the values of one entry, before its arrays have buffers on the device. */
  record Call(
      CompiledKernel kernel,
      Grid grid,
      List<Object> extents,
      int[] places,
      List<Object> scalars,
      long[] table) {
    /** The same call with its table on the device, if it has one. Comes before any kernel. */
    Call withTableIn(Workspace workspace) {
      if (table.length == 0) {
        return this;
      }
      List<Object> all = new ArrayList<>(scalars);
      all.add(workspace.upload(table));
      return new Call(kernel, grid, extents, places, all, table);
    }

    /** The kernel's arguments. */
    List<Object> arguments(
        Device.Buffer status, List<BufferView> placements, Map<Memory, Device.Buffer> scratch) {
      List<Object> all = new ArrayList<>(1 + extents.size() + 3 * places.length + scalars.size());
      all.add(status);
      all.addAll(extents);
      for (int i = 0; i < places.length; i++) {
        if (places[i] < 0) {
          all.add(Objects.requireNonNull(scratch.get(kernel.memories().get(i))));
          continue;
        }
        BufferView placement = placements.get(places[i]);
        all.add(placement.buffer());
        all.add(placement.offset());
        Device.Buffer mask = placement.mask();
        if (mask != null) {
          all.add(mask);
        }
      }
      all.addAll(scalars);
      return all;
    }
  }

  /** Throws {@link DeviceException} if the compiler has left no room for its work-groups. */
  static CompiledKernel of(CKernel text, DeviceInfo device, Target target, Device.Kernel compiled) {
    if (compiled.largestGroup() < GridSelection.smallestGroup(text.kernel())) {
      throw DeviceException.ofKernel(device.name() + " has no room for its work-groups");
    }
    Target limits = target.withLargestGroup(compiled.largestGroup());
    return new CompiledKernel(
        text.kernel(),
        text.memories(),
        text.arguments(),
        text.table(),
        text.rounded(),
        new OperationCount(text.kernel().axes().get(0).withBody(text.kernel().body())),
        limits,
        compiled);
  }

  /** The expressions whose values its calls and the sizes of its scratch memory need. */
  Stream<Expr> inputs() {
    Stream<Expr> sizes =
        memories.stream()
            .filter(memory -> memory.storage() == Memory.Storage.SCRATCH)
            .flatMap(memory -> memory.extents().stream());
    return Stream.concat(Stream.concat(arguments.stream(), table.stream()), sizes);
  }

  Call call(ProvedEntry launch) {
    return call(launch, GridSelection.extents(kernel, launch.binding()), launch.values());
  }

  /** A call with so many points along each axis, and with arguments from these values. */
  Call call(ProvedEntry launch, int[] sizes, ExprInterpreter values) {
    int[] places = new int[memories.size()];
    for (int i = 0; i < places.length; i++) {
      Memory memory = memories.get(i);
      places[i] = memory.storage() == Memory.Storage.SCRATCH ? -1 : launch.indexOf(memory);
    }
    List<Object> scalars = new ArrayList<>(arguments.size());
    for (Expr value : arguments) {
      scalars.add(box(value, values));
    }
    long[] bits = new long[table.size()];
    for (int i = 0; i < bits.length; i++) {
      bits[i] = values.applyAsLong(table.get(i));
    }
    return new Call(this, grid(launch, sizes), boxed(sizes), places, scalars, bits);
  }

  /**
   * A later call of the same launch, in which only the arguments at some positions have changed.
   */
  Call again(Call first, ProvedEntry launch, int[] sizes, int[] changing, ExprInterpreter values) {
    List<Object> scalars = new ArrayList<>(first.scalars());
    for (int position : changing) {
      scalars.set(position, box(arguments.get(position), values));
    }
    return new Call(
        this, grid(launch, sizes), boxed(sizes), first.places(), scalars, first.table());
  }

  /** Comes before its first call in a launch. */
  void clearDoubts(Workspace workspace, Map<Memory, Device.Buffer> scratch) {
    Memory doubts = rounded.doubts();
    if (doubts != null) {
      workspace.zero(Objects.requireNonNull(scratch.get(doubts)), Long.BYTES);
    }
  }

  /**
   * Whether the JVM confirms each value that its calls have doubted. Waits for them if it can
   * doubt.
   */
  boolean isConfirmed(Workspace workspace, Map<Memory, Device.Buffer> scratch) {
    Memory doubts = rounded.doubts();
    if (doubts == null) {
      return true;
    }
    Device.Buffer buffer = Objects.requireNonNull(scratch.get(doubts));
    int count = workspace.read(buffer, Long.BYTES).getInt(0);
    if (count == 0 || count > RoundedFunctions.MOST_DOUBTS) {
      return count == 0;
    }
    long[] records = new long[count * rounded.recordLength()];
    workspace.read(buffer, (1 + records.length) * Long.BYTES).asLongBuffer().get(1, records);
    return rounded.agreesWith(records);
  }

  /** The threads that it can keep busy. */
  double points(Binding binding) {
    return GridSelection.parallelism(kernel, binding);
  }

  private Grid grid(ProvedEntry launch, int[] sizes) {
    GridSelection.Shape shape =
        GridSelection.of(kernel, sizes, launch.plan().promises().group(), target);
    return new Grid(
        shape.groupsX(), shape.groupsY(), shape.groupsZ(), shape.width(), shape.height());
  }

  private static List<Object> boxed(int[] sizes) {
    List<Object> extents = new ArrayList<>(sizes.length);
    for (int size : sizes) {
      extents.add(size);
    }
    return extents;
  }

  private static Object box(Expr value, ExprInterpreter values) {
    long bits = values.applyAsLong(value);
    return switch (value.kind()) {
      case LONG -> Long.valueOf(bits);
      case FLOAT -> Float.valueOf(Arithmetic.asFloat(bits));
      case DOUBLE -> Double.valueOf(Arithmetic.asDouble(bits));
      default -> Integer.valueOf((int) bits);
    };
  }
}
