package dev.updraft.residency.coherence;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.log.Log;
import dev.updraft.residency.directory.PresentTable;
import dev.updraft.residency.memory.BufferPool;
import dev.updraft.residency.memory.LaunchAdmission;
import dev.updraft.residency.memory.MemoryLimit;
import dev.updraft.residency.overlap.OverlapPolicy;
import dev.updraft.residency.overlap.OverlappedCopies;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.residency.transfer.SectionTransfers;
import dev.updraft.residency.transfer.Transfers;
import java.util.function.Consumer;

/** All that the runtime has for one device: its command stream, its memory and its transfers. */
public record DeviceContext(
    CommandStream stream,
    BufferPool pool,
    SectionTransfers sections,
    OverlapPolicy policy,
    OverlappedCopies overlap,
    Coherence coherence,
    MemoryManager memory,
    FullHeapEviction eviction) {

  private static final int AMPLE_CORES = 6;

  static DeviceContext of(
      Device device,
      MemoryLimit limit,
      PresentTable shared,
      LaunchAdmission admission,
      OverlapPolicy policy,
      Log log,
      Consumer<DeviceException> failures) {
    CommandStream stream =
        new CommandStream(
            device,
            hasCoreForDriver(device),
            refusal -> log.warn("sweeps run one by one: " + refusal.getMessage()));
    BufferPool pool = new BufferPool(stream, limit, log);
    Transfers transfers = new Transfers(stream);
    SectionTransfers sections = new SectionTransfers(transfers, limit.bytes());
    OverlappedCopies overlap = new OverlappedCopies(transfers, pool, policy, failures);
    Coherence coherence = new Coherence(shared, sections, overlap, policy, log, failures);
    MemoryManager memory = new MemoryManager(stream, pool, coherence, overlap, admission);
    return new DeviceContext(
        stream,
        pool,
        sections,
        policy,
        overlap,
        coherence,
        memory,
        new FullHeapEviction(stream, memory, log));
  }

  /** Gives back all that is left once every array has been evicted. */
  void close(String site) {
    eviction.catchUp();
    overlap.releaseSpares(site);
    pool.close(site);
    overlap.close();
    sections.close();
    stream.close();
  }

  /** A CPU device runs its kernels on the cores that the stream's thread would take. */
  private static boolean hasCoreForDriver(Device device) {
    return Boolean.getBoolean("updraft.deferred-commands")
        || (device.info().gpu() && Runtime.getRuntime().availableProcessors() >= AMPLE_CORES);
  }
}
