package dev.updraft.residency.directory;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The launches of one thread whose inputs the host still holds, as work that the JVM can repeat if
 * the device is lost.
 *
 * <p>A journal starts from arrays that are current on the host. Repeating its launches there gives
 * what the device computed, for as long as the host's elements stay as they were. Whatever could
 * change one of them, a download or a store by the host, is first noted in the array's validity,
 * and that ends the journal for good.
 */
public final class Journal {
  /** An array that a recorded launch has used. */
  public interface Member {
    boolean tryLock();

    void unlock();

    /** The host now has every element, and the device's copy counts for nothing. */
    void replayed();
  }

  private final Thread owner = Thread.currentThread();
  private final List<Member> members = new ArrayList<>();

  /** The launches refer to the program's arrays, which must not be kept from a full heap. */
  private volatile @Nullable SoftReference<List<Runnable>> launches =
      new SoftReference<>(new ArrayList<>());

  /** The number of launches, or -1 once the journal has ended. */
  public int size() {
    List<Runnable> all = launches();
    return all == null ? -1 : all.size();
  }

  public boolean isOpen() {
    return launches() != null;
  }

  /** Allocates nothing, and any thread may call it. */
  public void end() {
    launches = null;
  }

  /** Only the owner calls this and {@link #record}. */
  public void join(Member member) {
    members.add(member);
  }

  public void record(Runnable launch) {
    List<Runnable> all = launches();
    if (all != null) {
      all.add(launch);
    }
  }

  /**
   * Repeats the launches on the host, which ends the journal, and says whether all its arrays are
   * now current there. Only the owner can, since its region may otherwise be using them.
   */
  public boolean replay() {
    if (Thread.currentThread() != owner) {
      return false;
    }
    int locked = 0;
    try {
      while (locked < members.size() && members.get(locked).tryLock()) {
        locked++;
      }
      List<Runnable> all = locked == members.size() ? launches() : null;
      if (all == null) {
        return false;
      }
      end();
      all.forEach(Runnable::run);
      members.forEach(Member::replayed);
      return true;
    } catch (RuntimeException e) {
      // What was stored so far counts as stale on the host, and so is never read.
      return false;
    } finally {
      while (locked > 0) {
        members.get(--locked).unlock();
      }
    }
  }

  private @Nullable List<Runnable> launches() {
    SoftReference<List<Runnable>> reference = launches;
    return reference == null ? null : reference.get();
  }
}
