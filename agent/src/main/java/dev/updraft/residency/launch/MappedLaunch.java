package dev.updraft.residency.launch;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.DeviceLostError;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.coherence.DeviceContext;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.guard.VisibleArrays;
import dev.updraft.residency.memory.BufferPool;
import dev.updraft.residency.memory.DeviceStorage;
import dev.updraft.residency.memory.OutOfDeviceMemory;
import dev.updraft.residency.stream.Command;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.residency.transfer.SectionTransfers;
import dev.updraft.residency.transfer.Sink;
import dev.updraft.residency.transfer.Source;
import dev.updraft.residency.transfer.Transfers;
import dev.updraft.section.IndexSet;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One attempt at a launch, from mapping its arrays to recording what it wrote. */
final class MappedLaunch implements Workspace {
  private static final String TEMPORARY = "it shares rows or is a copy, so it cannot stay";

  private final DeviceManager devices;
  private final DeviceContext context;
  private final LaunchHistory scope;
  private final VisibleArrays visible;
  private final LaunchLocks locks;
  private final String site;
  private final ArrayMapper mapper;
  private final List<LaunchAccess> accesses = new ArrayList<>(4);
  private final List<BufferPool.Block> scratch = new ArrayList<>(2);

  /** The last command that may write to the arrays, or null while they are untouched. */
  private CommandStream.@Nullable Event last;

  private boolean isTooLarge;

  MappedLaunch(
      DeviceManager devices,
      DeviceContext context,
      LaunchHistory scope,
      LaunchLocks locks,
      String site) {
    this.devices = devices;
    this.context = context;
    this.scope = scope;
    this.locks = locks;
    this.site = site;
    visible = scope.accesses().arrays();
    mapper = new ArrayMapper(devices.directory(), context, locks, visible.own(), site);
  }

  /**
   * Runs the work, and leaves what it wrote on the device.
   *
   * @param waits the launch is not done before the device has confirmed it
   * @param replay as {@link KernelWork#replay}
   */
  LaunchOutcome run(
      List<ArrayUse> uses,
      boolean mayFault,
      boolean waits,
      BiPredicate<List<BufferView>, MappedLaunch> work,
      @Nullable Runnable replay) {
    try {
      LaunchOutcome outcome = attempt(uses, mayFault, waits, work);
      if (outcome == LaunchOutcome.DONE) {
        boolean stays = scope.isRegion() && !scope.isChunked() && mapper.temporaries().isEmpty();
        scope.journal().record(site, accesses, stays ? replay : null);
        // This allocates nothing, since stores would be lost if only some arrays were recorded.
        for (int i = 0; i < accesses.size(); i++) {
          accesses.get(i).commit();
        }
        List<MappedArray> temporaries = mapper.temporaries();
        for (int i = 0; i < temporaries.size(); i++) {
          devices.updateHost(temporaries.get(i), site, TEMPORARY);
        }
        for (LaunchAccess access : accesses) {
          access.noteResults(scope.isChunked());
        }
      }
      return outcome;
    } finally {
      accesses.forEach(LaunchAccess::end);
      // In this order the next launch gets the same buffers for the same parameters.
      for (int i = scratch.size() - 1; i >= 0; i--) {
        context.pool().give(scratch.get(i), site);
      }
      mapper.end();
      Reference.reachabilityFence(uses);
    }
  }

  /** Takes all the memory that the chunks of a loop will need, so that no window has to grow. */
  LaunchOutcome reserve(List<ArrayUse> uses) {
    try {
      ArrayMapper.@Nullable Mapping[] mappings = mapper.map(uses);
      if (mappings == null || !mapper.temporaries().isEmpty()) {
        return LaunchOutcome.SHARED_ROWS;
      }
      collect(uses, mappings);
      allocate();
      return LaunchOutcome.DONE;
    } catch (OutOfDeviceMemory e) {
      return LaunchOutcome.NO_MEMORY;
    } catch (DeviceException e) {
      devices.warn(e);
      return LaunchOutcome.FAILED;
    }
  }

  /** Whether the arrays would not fit even into an empty device. */
  boolean isTooLarge() {
    return isTooLarge;
  }

  private LaunchOutcome attempt(
      List<ArrayUse> uses,
      boolean mayFault,
      boolean waits,
      BiPredicate<List<BufferView>, MappedLaunch> work) {
    try {
      ArrayMapper.@Nullable Mapping[] mappings = mapper.map(uses);
      if (mappings == null) {
        return LaunchOutcome.SHARED_ROWS;
      }
      collect(uses, mappings);
      for (LaunchAccess access : accesses) {
        visible.used(access.mapped(), access.writes());
      }
      allocate();
      prepare(mayFault);
      if (!work.test(placements(uses, mappings), this)) {
        undo("a kernel faulted");
        return LaunchOutcome.FAULTED;
      }
      if (waits || !mapper.temporaries().isEmpty()) {
        (last != null ? last : context.stream().marker(site)).await();
      }
      return LaunchOutcome.DONE;
    } catch (OutOfDeviceMemory e) {
      undo("device-memory is full");
      return LaunchOutcome.NO_MEMORY;
    } catch (DeviceException e) {
      devices.warn(e);
      // This comes before the loop runs on the JVM, which would overwrite the journal's inputs.
      if (last != null || isDeviceLost()) {
        scope.journal().replay();
      }
      undo(String.valueOf(e.getMessage()));
      return LaunchOutcome.FAILED;
    } catch (DeviceLostError | LaunchLocks.Contended e) {
      throw e;
    } catch (RuntimeException | Error e) {
      undo(e.toString());
      throw e;
    }
  }

  private boolean isDeviceLost() {
    try {
      context.stream().finish();
      return false;
    } catch (DeviceException e) {
      return true;
    }
  }

  /** Groups the uses by their entries. */
  private void collect(List<ArrayUse> uses, ArrayMapper.@Nullable Mapping[] mappings) {
    for (int i = 0; i < mappings.length; i++) {
      ArrayMapper.Mapping mapping = mappings[i];
      if (mapping == null) {
        continue;
      }
      ArrayUse use = uses.get(i);
      accessTo(mapping.mapped()).add(use, scope.declared(use), mapping.shift());
      if (mapper.temporaries().contains(mapping.mapped())) {
        // A temporary entry is filled from the host, and its results go there.
        visible.forEachPart(use.array(), use.copyIn(), this::fetch);
        visible.forEachPart(
            use.array(),
            use.mayWrite(),
            (other, part) -> {
              fetch(other, part);
              other.validity().forget(part);
            });
      }
    }
  }

  private void fetch(MappedArray other, IndexSet part) {
    locks.acquire(other);
    context.coherence().fetch(other, part, site, TEMPORARY);
  }

  private LaunchAccess accessTo(MappedArray mapped) {
    for (LaunchAccess access : accesses) {
      if (access.mapped() == mapped) {
        return access;
      }
    }
    LaunchAccess access = new LaunchAccess(context, mapped, site);
    accesses.add(access);
    return access;
  }

  private void allocate() {
    long total = 0;
    for (LaunchAccess access : accesses) {
      total += access.bytes();
      if (total > context.pool().limit() || !access.fitsOneBuffer()) {
        isTooLarge = true;
        throw new OutOfDeviceMemory();
      }
    }
    try {
      accesses.forEach(access -> access.allocate(false));
    } catch (OutOfDeviceMemory e) {
      try {
        reallocate(LaunchAccess::lacksMemory);
      } catch (OutOfDeviceMemory again) {
        reallocate(access -> true);
      }
    }
  }

  /** Evicts some of the launch's own arrays, and gives them no more memory than they need. */
  private void reallocate(Predicate<LaunchAccess> evicted) {
    for (LaunchAccess access : accesses) {
      if (evicted.test(access)) {
        context
            .memory()
            .evict(access.mapped(), site, "device-memory had room only for what one loop needs");
      }
    }
    accesses.forEach(access -> access.allocate(true));
  }

  private void prepare(boolean mayFault) {
    if (!accesses.isEmpty()) {
      context.eviction().prepare(accesses.get(0).mapped().storage().buffer());
    }
    // The downloads of a loop's chunks have the copy queue to themselves.
    SectionTransfers.Bypass bypass = scope.isChunked() ? null : context.overlap().uploadsOf(site);
    for (LaunchAccess access : accesses) {
      access.prepare(mayFault, bypass);
    }
    accesses.forEach(LaunchAccess::prepareCommit);
  }

  private List<BufferView> placements(
      List<ArrayUse> uses, ArrayMapper.@Nullable Mapping[] mappings) {
    List<BufferView> placements = new ArrayList<>(mappings.length);
    for (int i = 0; i < mappings.length; i++) {
      ArrayMapper.Mapping mapping = mappings[i];
      if (mapping == null) {
        placements.add(new BufferView(scratch(Long.BYTES), 0, null));
      } else {
        DeviceStorage storage = mapping.mapped().storage();
        Device.Buffer mask = uses.get(i).isMasked() ? storage.maskBuffer() : null;
        placements.add(new BufferView(storage.buffer(), storage.origin() - mapping.shift(), mask));
      }
    }
    return placements;
  }

  /** Takes back what the kernels may have written, or ends the program's use of those arrays. */
  private void undo(String cause) {
    if (last == null) {
      return;
    }
    last = null;
    List<String> lost = new ArrayList<>();
    for (LaunchAccess access : accesses) {
      if (!access.canUndo() || !restore(access)) {
        access.mapped().validity().poison(cause);
        lost.add(access.mapped().name());
      }
    }
    if (!lost.isEmpty()) {
      throw new DeviceLostError(lost, cause);
    }
  }

  private boolean restore(LaunchAccess access) {
    for (int tries = 0; tries < 2; tries++) {
      try {
        access.undo();
        return true;
      } catch (DeviceException e) {
        devices.warn(e);
      }
    }
    return false;
  }

  @Override
  public void submit(Command command) {
    queued(context.stream().submit(command, site));
  }

  /** Queues the filling of a range of one of the launch's arrays. */
  void fill(BufferView array, int width, IndexSet range, long bits) {
    context.sections().fill(array.buffer(), array.offset(), width, range, bits);
    queued(context.stream().marker(site));
  }

  /** Queues a copy between the launch's arrays, whose ranges may overlap. */
  void move(Device.Buffer from, long source, Device.Buffer to, long target, long bytes) {
    if (from == to && Math.abs(source - target) < bytes) {
      Device.Buffer between = scratch(bytes);
      context.stream().submit(new Command.Copy(from, source, between, 0, bytes));
      submit(new Command.Copy(between, 0, to, target, bytes));
    } else {
      submit(new Command.Copy(from, source, to, target, bytes));
    }
  }

  private void queued(CommandStream.Event event) {
    last = event;
    scope.queued(event);
  }

  @Override
  public Device.Buffer scratch(long bytes) {
    BufferPool.Block block = context.memory().take(bytes, site);
    scratch.add(block);
    return block.buffer();
  }

  @Override
  public Device.Buffer upload(long[] numbers) {
    long bytes = (long) numbers.length * Long.BYTES;
    Device.Buffer buffer = scratch(bytes);
    Source source =
        (staging, from) ->
            staging
                .asLongBuffer()
                .put(numbers, (int) (from / Long.BYTES), staging.limit() / Long.BYTES);
    context.sections().transfers().upload(source, buffer, 0, bytes);
    return buffer;
  }

  @Override
  public ByteBuffer read(Device.Buffer from, int bytes) {
    ByteBuffer result = ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    Sink sink = (staging, offset) -> result.put((int) offset, staging, 0, staging.limit());
    Transfers transfers = context.sections().transfers();
    try {
      transfers.download(from, 0, bytes, sink);
    } catch (DeviceException e) {
      // The kernels have run, so giving up here may cost the only copy of an array.
      devices.warn(e);
      transfers.download(from, 0, bytes, sink);
    }
    return result;
  }

  @Override
  public void zero(Device.Buffer buffer, long bytes) {
    context.stream().submit(new Command.Fill(buffer, 0, bytes));
  }
}
