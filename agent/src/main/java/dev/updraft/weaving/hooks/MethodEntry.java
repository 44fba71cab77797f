package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.weaving.gate.Gate;
import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Maps the number in a woven method's code to its {@link WovenMethod}. No number is used twice.
 * Once the method has run it refers to classes, so from then on it is held weakly here and only its
 * class keeps it alive.
 */
public final class MethodEntry extends WeakReference<WovenMethod> {
  private static final VarHandle EXPECTED =
      ConstantBootstraps.fieldVarHandle(
          MethodHandles.lookup(), "expected", VarHandle.class, MethodEntry.class, int.class);

  // The field is not volatile, so that the JIT can hoist the read. Defining a class publishes the
  // numbers that it uses.
  private static @Nullable MethodEntry[] table = new MethodEntry[64];
  private static int taken;

  /**
   * The number of threads that are handing their region to this method, plus one while it opens
   * regions itself. It is read as a plain field, because the JIT seldom hoists even {@code
   * getPlain} out of a loop.
   */
  private int expected;

  /**
   * Whether the method opens a region and never backs off, which saves a caller two atomic updates.
   */
  final boolean staysExpected;

  final boolean guarded;

  private final int id;
  private final int firstThreshold;
  private final int loops;
  private final IdleCalls idleCalls = new IdleCalls(System::nanoTime);
  private final BackOffTimer.Timeout timeout =
      new BackOffTimer.Timeout() {
        @Override
        void expire() {
          enableForProbe();
        }
      };
  private @Nullable WovenMethod unpinned;

  /** The rule of the regions that have handed the method to other threads as a task. */
  private volatile @Nullable Rule taskRule;

  private volatile boolean current = true;
  private volatile boolean switchedOn;
  private boolean enabled;

  private MethodEntry(int id, int firstThreshold, WovenMethod method) {
    super(method);
    this.id = id;
    this.unpinned = method;
    this.guarded = method.guarded();
    this.enabled = method.role().opensRegion();
    this.staysExpected = enabled && !method.mayBackOff;
    this.firstThreshold = firstThreshold;
    this.loops = method.loops;
    this.expected = enabled ? 1 : 0;
  }

  /** Reserves a number for a method that is about to be woven. */
  public static synchronized int reserve() {
    return taken++;
  }

  public static synchronized MethodEntry register(int id, int firstThreshold, WovenMethod method) {
    MethodEntry entry = new MethodEntry(id, firstThreshold, method);
    method.entry = entry;
    for (int loop = 0; loop < method.loops; loop++) {
      method.loop(loop).start(method, Thresholds.slot(firstThreshold, loop));
    }
    for (HookPoint point : method.points) {
      if (point instanceof ProgramCallPoint call) {
        call.start(method);
      }
    }
    RegionSwitches.add(id);
    if (entry.enabled) {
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

  /** Makes the method open a region under a rule, wherever it is called from. */
  void runAsTask(Rule rule) {
    Rule known = taskRule;
    if (known == null) {
      taskRule = rule;
      setEnabled(true);
    } else if (known != rule && known != Rule.STRICT) {
      // It runs under several rules, so it gets the promises of none of them.
      taskRule = Rule.STRICT;
    }
  }

  @Nullable Rule taskRule() {
    return taskRule;
  }

  /** Records whether new calls run this version. A call that is just starting may run either. */
  public void setCurrent(boolean isCurrent) {
    current = isCurrent;
  }

  /**
   * Removes the entry, so that code which still has the number runs as if it had not been woven.
   */
  public void retire() {
    current = false;
    synchronized (MethodEntry.class) {
      table[id] = null;
    }
    for (int loop = 0; loop < loops; loop++) {
      Thresholds.set(Thresholds.slot(firstThreshold, loop), Gate.NEVER, Gate.NEVER);
    }
  }

  /**
   * Counts a call of a method that opens a region, and backs off after too many that offload
   * nothing.
   */
  void called(WeavingEnvironment environment) {
    if (!staysExpected && idleCalls.countCall()) {
      setEnabled(false);
      if (!environment.timer.start(timeout)) {
        enableForProbe();
      }
    }
  }

  /** Records that a loop was offloaded during one of the method's calls. */
  void launched() {
    if (idleCalls.isBackedOff()) {
      setEnabled(true);
    }
    idleCalls.reset();
    timeout.reset();
  }

  private void enableForProbe() {
    if (setEnabled(true)) {
      idleCalls.probe();
    }
  }

  /** Sets whether the method opens regions, and returns whether that is a change. */
  private synchronized boolean setEnabled(boolean wanted) {
    if (enabled == wanted) {
      return false;
    }
    enabled = wanted;
    expect(wanted ? 1 : -1);
    return true;
  }

  boolean isCurrent() {
    return current;
  }

  /**
   * Returns the method, and links it at its first call. Returns null if its class has been
   * unloaded, or if this thread cannot do the linking now.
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
