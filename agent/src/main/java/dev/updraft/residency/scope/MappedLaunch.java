package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.Grid;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.DeviceLostError;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.transfer.Sink;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One launch, from finding its mirrors to noting what it wrote. Runs under the lock. */
final class MappedLaunch implements Workspace {
  private static final String LOOSE = "it is a direct buffer or shares rows, so it cannot stay";

  private final MemoryManager memoryManager;
  private final Scope scope;
  private final String site;
  private final ArrayMapper mapper;
  private final List<LaunchAccess> claims = new ArrayList<>(4);
  private final List<BufferPool.Block> scratch = new ArrayList<>(2);

  /** A kernel has been queued, so that whatever may be written may have been. */
  private boolean started;

  MappedLaunch(MemoryManager memoryManager, DataLifetimes lifetimes, Scope scope, String site) {
    this.memoryManager = memoryManager;
    this.scope = scope;
    this.site = site;
    mapper = new ArrayMapper(memoryManager, lifetimes, scope.visibleArrays.own(), site);
  }

  /**
   * Runs the work, and leaves what it wrote on the device.
   *
   * @param waits the launch is not done before the device has confirmed it
   */
  LaunchOutcome run(List<ArrayUse> uses, boolean mayFault, boolean waits, KernelWork work) {
    try {
      LaunchOutcome outcome = attempt(uses, mayFault, waits, work);
      if (outcome == LaunchOutcome.DONE) {
        commit();
        // These are discarded below, whatever is thrown.
        List<MappedArray> loose = mapper.loose();
        for (int i = 0; i < loose.size(); i++) {
          memoryManager.coherence.updateHost(loose.get(i), site, LOOSE);
        }
        noteWriters();
      }
      return outcome;
    } finally {
      for (LaunchAccess claim : claims) {
        claim.end(memoryManager.pool(), site);
      }
      scratch.forEach(block -> memoryManager.pool().give(block, site));
      mapper.end();
      Reference.reachabilityFence(uses);
    }
  }

  /** Takes all the memory that chunks of a loop will need, so that no window has to grow. */
  boolean reserve(List<ArrayUse> uses) {
    try {
      ArrayMapper.@Nullable Mapping[] seats = mapper.map(uses);
      if (seats == null || !mapper.loose().isEmpty()) {
        return false;
      }
      claim(uses, seats);
      stock();
      return true;
    } catch (MemoryManager.OutOfDeviceMemory e) {
      return false;
    } catch (DeviceException e) {
      memoryManager.coherence.warn(e);
      return false;
    } finally {
      mapper.end();
    }
  }

  /** Allocates nothing, since the kernels' stores would be lost if only some claims were noted. */
  private void commit() {
    for (int i = 0; i < claims.size(); i++) {
      claims.get(i).commit();
    }
  }

  private void noteWriters() {
    EarlyDownloads returns = memoryManager.returns();
    for (LaunchAccess claim : claims) {
      if (returns.isOpen()) {
        returns.offer(claim.mapped, claim.mustWrite, site);
      } else {
        returns.stayed(claim.mapped);
      }
      if (!claim.mayWrite.isEmpty()) {
        claim.mapped.writer = site;
      }
    }
  }

  private LaunchOutcome attempt(
      List<ArrayUse> uses, boolean mayFault, boolean waits, KernelWork work) {
    try {
      ArrayMapper.@Nullable Mapping[] seats = mapper.map(uses);
      if (seats == null) {
        return LaunchOutcome.SHARED_ROWS;
      }
      claim(uses, seats);
      for (LaunchAccess claim : claims) {
        scope.visibleArrays.used(claim.mapped, !claim.mayWrite.isEmpty());
      }
      stock();
      prepare(mayFault);
      if (!work.run(placements(uses, seats), this)) {
        undo("a kernel faulted");
        return LaunchOutcome.FAULTED;
      }
      if (waits || !mapper.loose().isEmpty()) {
        memoryManager.bus().confirm();
        memoryManager.coherence.running = null;
      }
      return LaunchOutcome.DONE;
    } catch (MemoryManager.OutOfDeviceMemory e) {
      undo("device-memory is full");
      return LaunchOutcome.NO_MEMORY;
    } catch (DeviceException e) {
      memoryManager.coherence.warn(e);
      undo(String.valueOf(e.getMessage()));
      return LaunchOutcome.FAILED;
    } catch (DeviceLostError e) {
      throw e;
    } catch (RuntimeException | Error e) {
      undo(e.toString());
      throw e;
    }
  }

  private void claim(List<ArrayUse> uses, ArrayMapper.@Nullable Mapping[] seats) {
    for (int i = 0; i < seats.length; i++) {
      ArrayMapper.Mapping mapping = seats[i];
      if (mapping == null) {
        continue;
      }
      ArrayUse use = uses.get(i);
      claimOn(mapping.mapped()).add(use, scope.declared(use), mapping.shift());
      if (mapper.isLoose(mapping.mapped())) {
        scope.visibleArrays.forEachPart(
            use.array(),
            use.copyIn(),
            (other, part) -> memoryManager.coherence.fetch(other, part, site, LOOSE));
        scope.visibleArrays.forEachPart(
            use.array(),
            use.mayWrite(),
            (other, part) -> {
              memoryManager.coherence.fetch(other, part, site, LOOSE);
              other.forget(part);
            });
      }
    }
  }

  private LaunchAccess claimOn(MappedArray mapped) {
    for (LaunchAccess claim : claims) {
      if (claim.mapped == mapped) {
        return claim;
      }
    }
    LaunchAccess claim = new LaunchAccess(mapped);
    claims.add(claim);
    return claim;
  }

  private void stock() {
    long total = 0;
    for (LaunchAccess claim : claims) {
      total += claim.bytes();
      if (total > memoryManager.pool().limit()
          || !memoryManager.pool().allows(claim.hull.size() * claim.mapped.element.bytes())) {
        throw new MemoryManager.OutOfDeviceMemory();
      }
    }
    try {
      stock(false);
    } catch (MemoryManager.OutOfDeviceMemory e) {
      try {
        restock(claim -> !claim.mapped.window.containsAll(claim.hull));
      } catch (MemoryManager.OutOfDeviceMemory again) {
        restock(claim -> true);
      }
    }
  }

  /** Starts afresh with some of the launch's own mirrors, and no more memory than they need. */
  private void restock(Predicate<LaunchAccess> afresh) {
    for (LaunchAccess claim : claims) {
      if (afresh.test(claim)) {
        memoryManager.evict(
            claim.mapped, site, "device-memory had room only for what one loop needs");
      }
    }
    stock(true);
  }

  private void stock(boolean tightly) {
    for (LaunchAccess claim : claims) {
      memoryManager.allocate(claim.mapped, claim.hull, tightly, site);
      if (claim.masked) {
        memoryManager.allocateMask(claim.mapped, site);
      }
    }
  }

  private void prepare(boolean mayFault) {
    if (!claims.isEmpty()) {
      memoryManager.eviction.prepare(claims.get(0).mapped.buffer());
    }
    for (LaunchAccess claim : claims) {
      if (memoryManager.returns().isOpen()) {
        memoryManager.returns().keepClear(claim.mapped, claim.mayWrite);
      }
      claim.mapped.richest = Math.max(claim.mapped.richest, claim.complexity());
      if (claim.mapped.isFragmented()) {
        memoryManager.coherence.defragment(claim.mapped, site);
      }
      memoryManager.coherence.present(claim.mapped, claim.copyIn, site);
      if (mayFault) {
        claim.save(memoryManager, site);
      }
      if (claim.masked) {
        claim.prepareMask(memoryManager);
      }
    }
    memoryManager.doubleBuffer().turn(site);
    for (LaunchAccess claim : claims) {
      claim.foresee();
    }
  }

  private List<BufferView> placements(List<ArrayUse> uses, ArrayMapper.@Nullable Mapping[] seats) {
    List<BufferView> placements = new ArrayList<>(seats.length);
    for (int i = 0; i < seats.length; i++) {
      ArrayMapper.Mapping mapping = seats[i];
      if (mapping == null) {
        placements.add(new BufferView(scratch(Long.BYTES), 0, null));
      } else {
        MappedArray mapped = mapping.mapped();
        Device.Buffer mask = uses.get(i).isMasked() ? mapped.maskBuffer() : null;
        placements.add(
            new BufferView(mapped.buffer(), mapped.window.first() - mapping.shift(), mask));
      }
    }
    return placements;
  }

  /** Takes back what the kernels may have written, or ends the program's use of those arrays. */
  private void undo(String cause) {
    if (!started) {
      return;
    }
    started = false;
    List<String> lost = new ArrayList<>();
    for (LaunchAccess claim : claims) {
      if (!claim.canUndo() || !restore(claim)) {
        claim.mapped.poison = cause;
        lost.add(claim.mapped.name);
      }
    }
    if (!lost.isEmpty()) {
      throw new DeviceLostError(lost, cause);
    }
  }

  private boolean restore(LaunchAccess claim) {
    for (int tries = 0; tries < 2; tries++) {
      try {
        claim.undo(device(), site);
        return true;
      } catch (DeviceException e) {
        memoryManager.coherence.warn(e);
      }
    }
    return false;
  }

  Device device() {
    return memoryManager.bus().device();
  }

  @Override
  public void launch(Device.Kernel kernel, List<Object> arguments, Grid grid) {
    change(() -> device().launch(kernel, arguments, grid));
  }

  /** Queues something that writes to the launch's arrays. If it throws, it has written nothing. */
  void change(Runnable command) {
    command.run();
    started = true;
    memoryManager.coherence.running = site;
  }

  @Override
  public Device.Buffer scratch(long bytes) {
    BufferPool.Block block = memoryManager.take(bytes, site);
    scratch.add(block);
    return block.buffer();
  }

  @Override
  public ByteBuffer read(Device.Buffer from, int bytes) {
    ByteBuffer result = ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    Sink sink = (staging, offset) -> result.put((int) offset, staging, 0, staging.limit());
    try {
      memoryManager.bus().transfers().download(from, 0, bytes, sink);
    } catch (DeviceException e) {
      // The kernels have run, so giving up here may cost the only copy of an array.
      memoryManager.coherence.warn(e);
      memoryManager.bus().transfers().download(from, 0, bytes, sink);
    }
    memoryManager.coherence.running = null;
    return result;
  }

  @Override
  public void zero(Device.Buffer buffer, long bytes) {
    device().zero(buffer, 0, bytes);
  }
}
