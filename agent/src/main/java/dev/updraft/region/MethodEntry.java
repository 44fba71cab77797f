package dev.updraft.region;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The number by which a woven method's code finds its {@link WovenMethod}. No number is used twice.
 * Once the method has run it refers to classes, so from then on only its class keeps it alive.
 */
public final class MethodEntry extends WeakReference<WovenMethod> {
  // Plain, so that the JIT can hoist the read. Defining a class publishes the numbers that it uses.
  private static @Nullable MethodEntry[] table = new MethodEntry[64];
  private static int taken;

  /** How many threads are handing their region to this method. */
  final AtomicInteger expected = new AtomicInteger();

  /** Whether {@link #expected} stays above zero, which saves two atomic updates on each call. */
  final boolean staysExpected;

  final boolean guarded;

  private final int id;
  private @Nullable WovenMethod unpinned;
  private volatile boolean current = true;

  private MethodEntry(int id, WovenMethod method) {
    super(method);
    this.id = id;
    this.unpinned = method;
    this.guarded = method.guarded();
    this.staysExpected = method.role().opensRegion() || method.hasLoops();
  }

  /** A number for code that is about to be written. */
  public static synchronized int reserve() {
    return taken++;
  }

  public static synchronized MethodEntry register(int id, WovenMethod method) {
    MethodEntry entry = new MethodEntry(id, method);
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
  }

  boolean isCurrent() {
    return current;
  }

  @Nullable WovenMethod linked() {
    WovenMethod method = get();
    if (unpinned != null && method != null) {
      method.link();
      unpinned = null;
    }
    return method;
  }
}
