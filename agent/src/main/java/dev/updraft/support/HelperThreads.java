package dev.updraft.support;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A pool of threads that share a caller's work. Waking them all takes about as long as copying 16
 * MB, and work comes in bursts, so they spin for a moment after each job. They end when they have
 * long been idle.
 */
public final class HelperThreads {
  /** Work that any number of threads can join. */
  public interface Job {
    /** Does one slice of the work, and returns false if there was none. */
    boolean workOnSlice();
  }

  private static final int ABSENT = 0;
  private static final int ASLEEP = 1;
  private static final int AWAKE = 2;

  /** Each thread wakes this many others. */
  private static final int FAN_OUT = 4;

  private static final long IDLE_NANOS = 30_000_000_000L;

  /**
   * A spinning thread yields after this time, so that it does not keep a core from a thread that is
   * working on a slice.
   */
  private static final long YIELD_NANOS = 50_000;

  private final @Nullable Thread[] threads;
  private final AtomicIntegerArray states;
  private final AtomicInteger calls = new AtomicInteger();
  private final String name;
  private volatile long lingerNanos;
  private volatile Job[] jobs = {};
  private volatile int wanted;
  private volatile long called;
  private volatile boolean closed;

  public HelperThreads(String name, int size, long lingerNanos) {
    this.name = name;
    threads = new Thread[size];
    states = new AtomicIntegerArray(size);
    this.lingerNanos = lingerNanos;
  }

  public synchronized void add(Job job) {
    Job[] more = Arrays.copyOf(jobs, jobs.length + 1);
    more[jobs.length] = job;
    jobs = more;
  }

  public synchronized void remove(Job job) {
    Job[] fewer = new Job[jobs.length - 1];
    int count = 0;
    for (Job other : jobs) {
      if (other != job) {
        fewer[count++] = other;
      }
    }
    jobs = fewer;
  }

  /** Makes up to {@code count} threads look for work. It is cheap if they already do. */
  public void call(int count) {
    wanted = Math.min(count, threads.length);
    called = System.nanoTime();
    calls.incrementAndGet();
    wakeFrom(0);
  }

  /** Sets how long the threads stay awake after a job. */
  public void lingerFor(long nanos) {
    lingerNanos = nanos;
  }

  public void close() {
    closed = true;
    for (Thread thread : threads) {
      LockSupport.unpark(thread);
    }
  }

  private void wakeFrom(int first) {
    for (int index = first; index < Math.min(wanted, first + FAN_OUT); index++) {
      if (states.get(index) == AWAKE) {
        wakeFrom(FAN_OUT * (index + 1));
      } else if (states.compareAndSet(index, ASLEEP, AWAKE)) {
        LockSupport.unpark(threads[index]);
      } else if (!closed && states.compareAndSet(index, ABSENT, AWAKE)) {
        start(index);
      }
    }
  }

  private void start(int index) {
    Thread thread = Daemons.of(name, () -> serve(index));
    threads[index] = thread;
    thread.start();
  }

  private void serve(int index) {
    do {
      wakeFrom(FAN_OUT * (index + 1));
    } while (sleep(index, work(index)));
  }

  /** Returns how many calls had been made before it last looked for work. */
  private int work(int index) {
    long busy = System.nanoTime();
    long yielded = busy;
    int seen = calls.get();
    for (; index < wanted && !closed; seen = calls.get()) {
      boolean worked = step();
      long now = System.nanoTime();
      if (worked) {
        busy = now;
        yielded = now;
      } else if (now - busy > lingerNanos && now - called > lingerNanos) {
        break;
      } else if (now - yielded > YIELD_NANOS) {
        Thread.yield();
        yielded = now;
      }
    }
    return seen;
  }

  private boolean step() {
    boolean worked = false;
    for (Job job : jobs) {
      worked |= job.workOnSlice();
    }
    Thread.onSpinWait();
    return worked;
  }

  /** Returns false once the thread has been idle for long enough to end. */
  private boolean sleep(int index, int callsSeen) {
    states.set(index, ASLEEP);
    // A later call may have found the thread awake, and so not have woken it.
    if (calls.get() != callsSeen) {
      states.compareAndSet(index, ASLEEP, AWAKE);
    }
    long end = System.nanoTime() + IDLE_NANOS;
    while (states.get(index) == ASLEEP) {
      long left = end - System.nanoTime();
      if ((left <= 0 || closed) && states.compareAndSet(index, ASLEEP, ABSENT)) {
        return false;
      }
      Thread.interrupted();
      LockSupport.parkNanos(left);
    }
    return true;
  }
}
