package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.NodeKind;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The atomic steps with which a launch changes the counters that other threads can see. */
public final class SharedCounters {
  private SharedCounters() {}

  /**
   * The value that an entry has found in an atomic. The plan and its slice have expressions of
   * their own for it, and other threads keep changing it, so both must be given the one reading.
   */
  static final class Readings {
    private @Nullable Object atomic;
    private long value;

    /** It is 0 for anything but an atomic. */
    long read(@Nullable Object counter) {
      if (counter != atomic) {
        atomic = counter;
        value =
            counter instanceof AtomicInteger narrow
                ? narrow.get()
                : counter instanceof AtomicLong wide ? wide.get() : 0;
      }
      return value;
    }

    void takeOver(Readings other) {
      atomic = other.atomic;
      value = other.value;
    }
  }

  /**
   * Takes the indices of a launch before it runs. Returns false, and takes none, if another thread
   * has taken any since the counter was read.
   */
  public static boolean claim(Expr claim, Expr after, EntryValues values) {
    Object atomic = values.array(claim.operand(0));
    long from = values.applyAsLong(claim);
    long to = values.applyAsLong(after);
    return atomic instanceof AtomicInteger narrow
        ? narrow.compareAndSet((int) from, (int) to)
        : ((AtomicLong) atomic).compareAndSet(from, to);
  }

  /**
   * Adds what a launch has counted. This comes after all its other stores, because another thread
   * may take a count for a sign that they have been made.
   */
  public static void addTallies(Map<Expr, Expr> stores, EntryValues values) {
    stores.forEach(
        (target, total) -> {
          if (target.nodeKind() instanceof NodeKind.Tally) {
            values.heap.synchronise(target);
            add(values.array(target.operand(0)), values.applyAsLong(total));
          }
        });
  }

  private static void add(Object counter, long amount) {
    if (counter instanceof AtomicInteger narrow) {
      narrow.addAndGet((int) amount);
    } else if (counter instanceof AtomicLong wide) {
      wide.addAndGet(amount);
    } else {
      ((LongAdder) counter).add(amount);
    }
  }
}
