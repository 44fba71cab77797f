package dev.updraft.residency.launch;

import dev.updraft.residency.directory.Journal;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.support.HeapBudget;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link Journal} of one region's launches. Only the region's thread uses it. */
final class JournalRecorder {
  /** A recorded launch holds a few kilobytes of values, which each collection has to copy. */
  private static final long MOST_LAUNCHES = Math.min(4096, HeapBudget.total() >> 14);

  private record Entry(MappedArray mapped) implements Journal.Member {
    @Override
    public boolean tryLock() {
      return mapped.tryLock();
    }

    @Override
    public void unlock() {
      mapped.unlock();
    }

    @Override
    public void replayed() {
      mapped.validity().hostIsCurrent();
      mapped.validity().forgetCopies();
    }
  }

  private final Set<String> sites = new HashSet<>();
  private @Nullable Journal journal;

  /** The bytes of the arrays that joined with a loop that had been recorded before. */
  private long laterBytes;

  /**
   * Notes a launch that has been queued, before its writes are committed. It throws nothing.
   *
   * @param replay does the same on the host's arrays, or is null if nothing can
   */
  void record(String site, List<LaunchAccess> accesses, @Nullable Runnable replay) {
    boolean recorded = false;
    try {
      recorded = !writesAny(accesses) || (replay != null && add(site, accesses, replay));
    } catch (VirtualMachineError | LinkageError e) {
      // The launch stands, although the heap or the stack has no room for its record.
      recorded = false;
    } finally {
      if (!recorded) {
        end();
      }
    }
  }

  /** Repeats the recorded launches on the host, if it still holds their inputs. */
  void replay() {
    if (journal != null) {
      journal.replay();
    }
  }

  private static boolean writesAny(List<LaunchAccess> accesses) {
    for (int i = 0; i < accesses.size(); i++) {
      if (accesses.get(i).writes()) {
        return true;
      }
    }
    return false;
  }

  private boolean add(String site, List<LaunchAccess> accesses, Runnable replay) {
    Journal open = journal != null && journal.isOpen() ? journal : null;
    for (LaunchAccess access : accesses) {
      MappedArray mapped = access.mapped();
      boolean isMember = open != null && mapped.validity().journal() == open;
      // Other threads, and code without guards, may store to an array that a promise keeps.
      if (!isMember && (mapped.lifetime() != null || mapped.validity().isStaleOnHost())) {
        return false;
      }
    }
    if (open == null) {
      open = new Journal();
      journal = open;
      sites.clear();
      laterBytes = 0;
    }
    boolean isRepeat = !sites.add(site);
    for (LaunchAccess access : accesses) {
      MappedArray mapped = access.mapped();
      if (mapped.validity().journal() != open) {
        open.join(new Entry(mapped));
        mapped.validity().joined(open);
        laterBytes += isRepeat ? mapped.length() * mapped.element().bytes() : 0;
      }
    }
    open.record(replay);
    // A region that keeps making new arrays must not have the old ones kept for it.
    return open.size() <= MOST_LAUNCHES && laterBytes <= HeapBudget.total() / 4;
  }

  private void end() {
    if (journal != null) {
      journal.end();
      journal = null;
    }
  }
}
