package dev.updraft.residency.launch;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.guard.HostAccess;
import dev.updraft.residency.guard.HostAccesses;
import dev.updraft.residency.stream.CommandStream;
import org.jspecify.annotations.Nullable;

/** What the launches of one scope have to know of each other. Only the scope's thread uses it. */
public final class LaunchHistory {
  private final HostAccesses accesses;
  private final boolean isRegion;
  private final JournalRecorder journal = new JournalRecorder();
  private @Nullable DeclaredRanges declarations;
  private @Nullable String lastSite;
  private CommandStream.@Nullable Event unawaited;
  private long count;
  private boolean isChunked;

  /** Outside a region, each launch is waited for and downloads what it wrote. */
  public LaunchHistory(HostAccesses accesses, boolean isRegion) {
    this.accesses = accesses;
    this.isRegion = isRegion;
  }

  public HostAccesses accesses() {
    return accesses;
  }

  public boolean isRegion() {
    return isRegion;
  }

  /** The site of the last launch. */
  public @Nullable String lastSite() {
    return lastSite;
  }

  /** The number of launches so far. */
  public long count() {
    return count;
  }

  /** Whether kernels of this scope may still be queued. */
  public boolean hasQueued() {
    return unawaited != null;
  }

  /** Waits for the kernels that this scope has queued. */
  public void awaitKernels() {
    CommandStream.Event event = unawaited;
    if (event != null && !event.isComplete()) {
      accesses.prepare(HostAccess.AWAIT_KERNELS, event, 0, event.site(), event.site());
    }
    unawaited = null;
  }

  /** The sections that the config declares for the marked methods in progress. */
  public DeclaredRanges declarations() {
    if (declarations == null) {
      declarations = new DeclaredRanges();
    }
    return declarations;
  }

  /** Ends the declaration that returned a mark, and all later ones. */
  public void undeclare(int mark) {
    if (declarations != null && mark == 0) {
      declarations = null;
    } else if (declarations != null) {
      declarations.dropFrom(mark);
    }
  }

  /** Returns a use with no more than the config declares. */
  public ArrayUse declared(ArrayUse use) {
    return declarations == null ? use : declarations.narrow(use);
  }

  JournalRecorder journal() {
    return journal;
  }

  void started(String site) {
    lastSite = site;
    count++;
    accesses.guards().settleStores();
  }

  void queued(CommandStream.Event event) {
    unawaited = isRegion ? event : null;
  }

  /**
   * Whether the launches in progress are the chunks of one loop, whose results are downloaded
   * early.
   */
  boolean isChunked() {
    return isChunked;
  }

  void runChunks(Runnable chunks) {
    isChunked = true;
    try {
      chunks.run();
    } finally {
      isChunked = false;
    }
  }
}
