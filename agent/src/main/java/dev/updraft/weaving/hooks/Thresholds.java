package dev.updraft.weaving.hooks;

import java.lang.invoke.MutableCallSite;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The smallest spans at which the entries of woven loops call the agent. Woven code reads a
 * threshold through the bridge with one load, which is all that a short loop pays. Each loop has
 * two: one for entries without an enclosing context, and one for entries with one.
 *
 * <p>An inner loop also has a switch, which it shares with its siblings. HotSpot treats a call
 * site's target as a constant, so while the switch is off it compiles the loop as if it had no
 * gate.
 *
 * <p>Reads and writes are not synchronised. Compiled code may go on with an old threshold, which
 * only changes where a loop runs.
 */
public final class Thresholds {
  /**
   * The table has pages, so that it grows without moving and the JIT can take each page for a
   * constant.
   */
  public static final int PAGE_BITS = 11;

  /** The offset from a loop's slot to its threshold for entries with a context. */
  public static final int WITH_CONTEXT = 1;

  /**
   * The offset from a loop's switch to the switch that makes it pass its small arrays to a visit.
   */
  public static final int SMALL_ARRAYS = 1;

  /** The offset from a loop's switch to the switch that lets it change to the copy of its nest. */
  public static final int COPY = 2;

  /** It is even, so that a loop's two thresholds lie in one page. */
  private static final int SLOTS_PER_LOOP = 4;

  private static final int PAGE_SIZE = 1 << PAGE_BITS;
  private static final @Nullable Object[] PAGES = new Object[1 << 12];

  private static final @Nullable Object[] @Nullable [] SWITCHES = new Object[PAGES.length][];

  /** The slot of the switch that {@link #enableGuards} turns on. */
  public static final int GUARDS = 1;

  private static final MutableCallSite GUARDS_SWITCH = new MutableCallSite(RegionSwitches.OFF);
  private static volatile boolean guarding;

  /** The first pair of slots holds the target of a switch that is off, and {@link #GUARDS}. */
  private static int taken = 2;

  static {
    addPage(0);
    setSwitch(0, RegionSwitches.OFF);
    setSwitch(GUARDS, GUARDS_SWITCH);
  }

  private Thresholds() {}

  /**
   * The thresholds, for a {@code @Stable} field of the bridge. Each element is set once, to a
   * {@code long[]}.
   */
  public static @Nullable Object[] pages() {
    return PAGES;
  }

  /**
   * The switches, for a {@code @Stable} field of the bridge, paged like the thresholds. Each
   * element is set once.
   */
  public static @Nullable Object[] @Nullable [] switches() {
    return SWITCHES;
  }

  /** Makes room for the loops of a method, and returns the first slot. */
  public static synchronized int reserve(int loops) {
    int first = taken;
    int end = slot(first, loops);
    for (int page = first >> PAGE_BITS; page <= end >> PAGE_BITS; page++) {
      if (PAGES[page] == null) {
        addPage(page);
      }
    }
    taken = end;
    return first;
  }

  /** The slot of a method's loop. */
  public static int slot(int first, int loop) {
    return first + SLOTS_PER_LOOP * loop;
  }

  static void set(int slot, long withoutContext, long withContext) {
    store(slot, withoutContext);
    store(slot + WITH_CONTEXT, withContext);
  }

  static void setSwitch(int slot, Object callSite) {
    Objects.requireNonNull(SWITCHES[slot >> PAGE_BITS])[slot % PAGE_SIZE] = callSite;
  }

  private static void addPage(int page) {
    PAGES[page] = new long[PAGE_SIZE];
    SWITCHES[page] = new Object[PAGE_SIZE];
  }

  /**
   * Makes guards call the agent from now on. A thread does this before its region tracks any array.
   * Until then HotSpot compiles guards to nothing.
   */
  static void enableGuards() {
    if (!guarding) {
      GUARDS_SWITCH.setTarget(RegionSwitches.ON);
      guarding = true;
    }
  }

  /**
   * Until this is true, no thread has tracked an array, and so none relies on a callee's guards.
   */
  public static boolean areGuardsEnabled() {
    return guarding;
  }

  /**
   * Stores a threshold only if it has changed, because every loop on every core reads these cache
   * lines.
   */
  private static void store(int slot, long value) {
    long[] page = (long[]) Objects.requireNonNull(PAGES[slot >> PAGE_BITS]);
    if (page[slot % PAGE_SIZE] != value) {
      page[slot % PAGE_SIZE] = value;
    }
  }
}
