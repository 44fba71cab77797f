package dev.updraft.execution.device;

import dev.updraft.backend.Device;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Expr;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.stream.Command;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.ScheduleThresholds;
import dev.updraft.schedule.TemporalBlocking;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The launches of a stencil. Its temporally blocked kernel is compiled once they have come in long
 * chains.
 */
final class StencilSweeps implements Command.Stencil {
  private final TemporalBlocking blocking;
  private final Expr precondition;
  private final Expr firstRead;
  private final Expr lastRead;
  private final Expr isCopiedBack;
  private final boolean isCopy;
  private final Function<Kernel, CompiledKernel> compiler;
  private final Executor later;
  private final ScheduleThresholds thresholds;
  private final Consumer<String> trace;
  private final AtomicBoolean asked = new AtomicBoolean();
  private final AtomicLong chained = new AtomicLong();
  private volatile @Nullable CompiledKernel blocked;
  private volatile boolean hasRunBlocked;

  /** One entry's sweep, before its arrays have buffers on the device. */
  final class Entry {
    private final CompiledKernel.Call alone;
    private final CompiledKernel.@Nullable Call swapped;
    private final CompiledKernel.@Nullable Call copiedBack;
    private final IndexSet stored;
    private final int from;
    private final int to;
    private final List<Object> numbers = new ArrayList<>();

    private Entry(ProvedEntry launch, CompiledKernel.Call alone, IndexSet read) {
      this.alone = alone;
      from = launch.indexOf(blocking.stencil().from());
      to = launch.indexOf(blocking.stencil().to());
      launch.values().define(firstRead, read.first());
      launch.values().define(lastRead, read.end() - 1);
      CompiledKernel compiled = blocked;

      swapped = compiled != null ? call(compiled, launch, 0) : null;
      copiedBack = compiled != null ? call(compiled, launch, 1) : null;
      stored = launch.binding().section(blocking.stencil().to()).mustWrite();
      Collections.addAll(numbers, alone.extents(), alone.scalars(), read.first(), read.end());
    }

    Command.Sweep placed(Device.Buffer status, List<BufferView> placements) {
      List<Object> shape = new ArrayList<>(numbers);
      for (int place : alone.places()) {
        shape.add(place == from ? "from" : place == to ? "to" : placements.get(place));
      }
      return new Command.Sweep(
          StencilSweeps.this,
          placements.get(from),
          placements.get(to),
          shape,
          stored,
          command(alone, status, placements),
          swapped == null || copiedBack == null
              ? null
              : new Command.Fused(
                  command(swapped, status, placements), command(copiedBack, status, placements)));
    }
  }

  StencilSweeps(
      TemporalBlocking blocking,
      ScheduleThresholds thresholds,
      Function<Kernel, CompiledKernel> compiler,
      Executor later,
      Consumer<String> trace) {
    this.blocking = blocking;
    this.compiler = compiler;
    this.later = later;
    this.thresholds = thresholds;
    this.trace = trace;
    precondition = blocking.precondition();
    firstRead = blocking.firstRead();
    lastRead = blocking.lastRead();
    isCopiedBack = blocking.isCopiedBack();
    isCopy = blocking.stencil().isCopy();
  }

  @Override
  public int together() {
    return blocking.tile().sweeps();
  }

  @Override
  public int elementBytes() {
    return blocking.stencil().to().element().bytes();
  }

  @Override
  public boolean isCopy() {
    return isCopy;
  }

  /** Empty if these values rule temporal blocking out. */
  Optional<Entry> entry(ProvedEntry launch, CompiledKernel.Call alone) {
    IndexSet read = launch.binding().section(blocking.stencil().from()).copyIn();
    // A sweep may be held back beyond its launch, which its table would not outlast.
    if (alone.table().length > 0
        || read.isEmpty()
        || read.end() > Integer.MAX_VALUE
        || !launch.values().holds(precondition)) {
      return Optional.empty();
    }
    if (blocked == null
        && chained.get() * alone.kernel().points(launch.binding())
            >= thresholds.temporalBlockingPoints()
        && !asked.getAndSet(true)) {
      later.execute(
          () -> {
            CompiledKernel compiled = compiler.apply(blocking.kernel());
            blocked = compiled.table().isEmpty() ? compiled : null;
          });
    }
    return Optional.of(new Entry(launch, alone, read));
  }

  @Override
  public void ranTogether() {
    if (!hasRunBlocked) {
      hasRunBlocked = true;
      trace.accept(blocking.tile().toString());
    }
  }

  @Override
  public void missed() {
    chained.incrementAndGet();
  }

  @Override
  public void giveUp() {
    blocked = null;
  }

  private CompiledKernel.Call call(CompiledKernel compiled, ProvedEntry launch, int copies) {
    EntryValues values = launch.values().copy();
    values.define(isCopiedBack, copies);
    int[] extents =
        compiled.kernel().axes().stream()
            .mapToInt(axis -> (int) values.applyAsLong(axis.count()))
            .toArray();
    return compiled.call(launch, extents, values);
  }

  private static Command.Launch command(
      CompiledKernel.Call call, Device.Buffer status, List<BufferView> placements) {
    List<Object> arguments = call.arguments(status, placements, Map.of());
    return new Command.Launch(call.kernel().compiled(), arguments, call.grid());
  }
}
