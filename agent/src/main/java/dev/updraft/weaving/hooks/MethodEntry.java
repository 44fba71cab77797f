package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.Gate;
import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The number by which a woven method's code finds its {@link WovenMethod}. No number is used twice.
 * Once the method has run it refers to classes, so from then on only its class keeps it alive.
 */
public final class MethodEntry extends WeakReference<WovenMethod> {
  /** How many calls in a row may offload nothing before the method sleeps. */
  private static final int PATIENCE = 1 << 12;

  private static final int PATIENCE_AFTER_A_NAP = 1 << 6;

  private static final VarHandle EXPECTED =
      ConstantBootstraps.fieldVarHandle(
          MethodHandles.lookup(), "expected", VarHandle.class, MethodEntry.class, int.class);

  // Plain, so that the JIT can hoist the read. Defining a class publishes the numbers that it uses.
  private static @Nullable MethodEntry[] table = new MethodEntry[64];
  private static int taken;

  /**
   * How many threads are handing their region to this method, and one more while it is awake. It is
   * read as a plain field, since the JIT hoists even {@code getPlain} out of few loops.
   */
  private int expected;

  /** Whether it never sleeps, which saves a caller two atomic updates. */
  final boolean staysExpected;

  final boolean guarded;

  private final int id;
  private final int firstThreshold;
  private final int loops;
  private final BackOffTimer.Timeout timeout =
      new BackOffTimer.Timeout() {
        @Override
        void expire() {
          wakeBriefly();
        }
      };
  private @Nullable WovenMethod unpinned;
  private volatile boolean current = true;
  private volatile boolean switchedOn;
  private boolean awake;

  // Threads race on it, which only makes the method sleep a little sooner or later.
  private int idleCalls;

  private MethodEntry(int id, int firstThreshold, WovenMethod method) {
    super(method);
    this.id = id;
    this.unpinned = method;
    this.guarded = method.guarded();
    this.awake = method.role().opensRegion();
    this.staysExpected = awake && !method.maySleep;
    this.firstThreshold = firstThreshold;
    this.loops = method.loops;
    this.expected = awake ? 1 : 0;
  }

  /** A number for code that is about to be written. */
  public static synchronized int reserve() {
    return taken++;
  }

  public static synchronized MethodEntry register(int id, int firstThreshold, WovenMethod method) {
    MethodEntry entry = new MethodEntry(id, firstThreshold, method);
    method.entry = entry;
    for (int loop = 0; loop < method.loops; loop++) {
      method.loop(loop).start(method, Thresholds.slot(firstThreshold, loop));
    }
    RegionSwitches.add(id);
    if (entry.awake) {
      entry.switchOn();
    }
    @Nullable MethodEntry[] entries = id < table.length ? table : Arrays.copyOf(table, 2 * id);
    entries[id] = entry;
    table = entries;
    return entry;
  }

  static @Nullable MethodEntry of(int id) {
    @Nullable MethodEntry[] entries = table;
    return id < entries.length ? entries[id] : null;
  }

  public int id() {
    return id;
  }

  /** The slot that {@link Thresholds#reserve} gave its loops. */
  public int firstThreshold() {
    return firstThreshold;
  }

  boolean isExpected() {
    return expected != 0;
  }

  void expect(int more) {
    if (!switchedOn) {
      switchOn();
    }
    EXPECTED.getAndAdd(this, more);
  }

  private void switchOn() {
    RegionSwitches.turnOn(id);
    switchedOn = true;
  }

  /** New calls no longer run this version. One that is just starting still may. */
  public void supersede() {
    current = false;
  }

  /** Code that still has the number runs as if it had not been woven. */
  public void retire() {
    current = false;
    synchronized (MethodEntry.class) {
      table[id] = null;
    }
    for (int loop = 0; loop < loops; loop++) {
      Thresholds.set(Thresholds.slot(firstThreshold, loop), Gate.NEVER, Gate.NEVER);
    }
  }

  /** Counts a call of a method that opens a region. */
  void called(WeavingEnvironment environment) {
    if (!staysExpected && idleCalls <= PATIENCE && ++idleCalls > PATIENCE) {
      setAwake(false);
      if (!environment.timer.start(timeout)) {
        wakeBriefly();
      }
    }
  }

  /** A loop was offloaded during one of its calls. */
  void launched() {
    if (idleCalls > PATIENCE) {
      setAwake(true);
    }
    idleCalls = 0;
    timeout.reset();
  }

  private void wakeBriefly() {
    if (setAwake(true)) {
      idleCalls = PATIENCE - PATIENCE_AFTER_A_NAP;
    }
  }

  /** False if it was so already. */
  private synchronized boolean setAwake(boolean wanted) {
    if (awake == wanted) {
      return false;
    }
    awake = wanted;
    expect(wanted ? 1 : -1);
    return true;
  }

  boolean isCurrent() {
    return current;
  }

  /**
   * Null if its class is gone, or if it has not run yet and this thread cannot do the work of a
   * first call.
   */
  @Nullable WovenMethod linked() {
    WovenMethod method = get();
    if (unpinned != null && method != null) {
      if (!method.environment.mayWork()) {
        return null;
      }
      method.link();
      unpinned = null;
    }
    return method;
  }
}
