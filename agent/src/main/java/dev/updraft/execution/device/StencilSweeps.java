package dev.updraft.execution.device;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Expr;
import dev.updraft.residency.BufferView;
import dev.updraft.schedule.Kernel;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The launches of a stencil. Its fused kernel is compiled once they have come in long chains. */
final class StencilSweeps implements StencilSweep.Kind {
  /** The points that chains must have computed for another kernel to be worth compiling. */
  private static final double WORTH_FUSING = 1 << 24;

  private final TemporalBlocking fusion;
  private final Expr precondition;
  private final Expr firstRead;
  private final Expr lastRead;
  private final Function<Kernel, CompiledKernel> compiler;
  private final Executor later;
  private final AtomicBoolean asked = new AtomicBoolean();
  private final AtomicLong chained = new AtomicLong();
  private volatile @Nullable CompiledKernel fused;

  /** One entry's sweep, before its arrays have their places. */
  final class Entry {
    private final CompiledKernel.Call alone;
    private final CompiledKernel.@Nullable Call several;
    private final int from;
    private final int to;
    private final List<Object> numbers = new ArrayList<>();

    private Entry(ProvedEntry launch, CompiledKernel.Call alone, IndexSet read, DeviceInfo device) {
      this.alone = alone;
      from = launch.indexOf(fusion.stencil().from());
      to = launch.indexOf(fusion.stencil().to());
      launch.values().define(firstRead, read.first());
      launch.values().define(lastRead, read.end() - 1);
      CompiledKernel compiled = fused;
      several = compiled == null ? null : compiled.call(launch, device);
      Collections.addAll(numbers, alone.extents(), alone.scalars(), read.first(), read.end());
    }

    StencilSweep placed(Device.Buffer status, List<BufferView> placements) {
      List<Object> shape = new ArrayList<>(numbers);
      for (int place : alone.places()) {
        shape.add(place == from ? "from" : place == to ? "to" : placements.get(place));
      }
      return new StencilSweep(
          StencilSweeps.this,
          placements.get(from),
          placements.get(to),
          shape,
          command(alone, status, placements),
          several == null ? null : command(several, status, placements));
    }
  }

  StencilSweeps(
      TemporalBlocking fusion, Function<Kernel, CompiledKernel> compiler, Executor later) {
    this.fusion = fusion;
    this.compiler = compiler;
    this.later = later;
    precondition = fusion.precondition();
    firstRead = fusion.firstRead();
    lastRead = fusion.lastRead();
  }

  @Override
  public int together() {
    return fusion.sweeps();
  }

  /** Empty if these values rule fusion out. */
  Optional<Entry> entry(ProvedEntry launch, CompiledKernel.Call alone, DeviceInfo device) {
    IndexSet read = launch.binding().section(fusion.stencil().from()).copyIn();
    if (read.isEmpty() || read.end() > Integer.MAX_VALUE || !launch.values().holds(precondition)) {
      return Optional.empty();
    }
    if (fused == null
        && chained.get() * alone.stage().points(launch.binding()) >= WORTH_FUSING
        && !asked.getAndSet(true)) {
      later.execute(() -> fused = compiler.apply(fusion.kernel()));
    }
    return Optional.of(new Entry(launch, alone, read, device));
  }

  @Override
  public void missed() {
    chained.incrementAndGet();
  }

  @Override
  public void giveUp() {
    fused = null;
  }

  private static StencilSweep.Command command(
      CompiledKernel.Call call, Device.Buffer status, List<BufferView> placements) {
    List<Object> arguments = call.arguments(status, placements, Map.of());
    return new StencilSweep.Command(call.stage().compiled(), arguments, call.grid());
  }
}
