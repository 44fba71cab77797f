package dev.updraft.residency.stream;

import dev.updraft.backend.Device;
import dev.updraft.support.HelperThreads;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Hands launches, fills and copies within the device to the driver, in order. The driver needs as
 * long for a launch as the agent does for all the rest of an entry. So where commands come in quick
 * succession, a thread of the agent makes the driver's calls while the program goes on.
 *
 * <p>The stream's monitor guards all calls. A deferred command that the driver refuses stays first
 * in line, so that every later command and every wait fails until it has been queued.
 */
final class Submitter implements HelperThreads.Job {
  private static final int CAPACITY = 512;

  /** A command that comes sooner than this after the last is deferred. */
  private static final long QUICK_NANOS = 1_000_000;

  /** The thread stays awake for so long after the last deferred command. */
  private static final long LINGER_NANOS = 4_000_000;

  private static final int LAUNCHES_PER_START = 4;
  private static final int SPINS_BEFORE_YIELD = 4096;

  private final Device device;
  private final @Nullable HelperThreads thread;

  /** Only a kernel that the device has taken before is deferred, as a refusal comes too late. */
  private final Set<Device.Kernel> accepted = Collections.newSetFromMap(new IdentityHashMap<>());

  private final @Nullable Command[] ring = new Command[CAPACITY];
  private final AtomicBoolean isIssuing = new AtomicBoolean();
  private volatile long added;
  private volatile long issued;

  /** Whether the first command in line is left to the next {@link #flush}. */
  private volatile boolean hasFailed;

  private long lastAdded;
  private long lastCalled = System.nanoTime() - LINGER_NANOS;

  /** Unless it {@code defers}, the caller makes every call of the driver. */
  Submitter(Device device, boolean defers) {
    this.device = device;
    thread = defers ? new HelperThreads("updraft-submitter", 1, LINGER_NANOS) : null;
    if (thread != null) {
      thread.add(this);
    }
  }

  /** Takes a command, now or soon. If this throws, the command has had no effect. */
  void add(Command command) {
    if (thread == null) {
      issue(command);
      return;
    }
    long now = System.nanoTime();
    boolean isQuick = now - lastAdded < QUICK_NANOS || issued != added;
    lastAdded = now;
    Device.Kernel kernel = command instanceof Command.Launch launch ? launch.kernel() : null;
    if (kernel != null && accepted.add(kernel)) {
      addFirst(command, kernel);
    } else if (!isQuick || hasFailed) {
      addAtOnce(command);
    } else {
      // Each call takes a cache line from the thread, which is awake for a while after the last.
      if (now - lastCalled > LINGER_NANOS / 2) {
        lastCalled = now;
        thread.call(1);
      }
      awaitAllBut(CAPACITY - 1);
      ring[(int) (added % CAPACITY)] = command;
      added = added + 1;
    }
  }

  /** Queues a command before it returns, without allocating. */
  void addAtOnce(Command command) {
    flush();
    issue(command);
  }

  /** Returns once the driver has every command, without allocating. */
  void flush() {
    awaitAllBut(0);
  }

  void close() {
    if (thread != null) {
      thread.close();
    }
  }

  @Override
  public boolean workOnSlice() {
    try {
      return !hasFailed && issueAll();
    } catch (RuntimeException | Error e) {
      // The program's thread meets the same failure, unless it has passed.
      return false;
    }
  }

  private void addFirst(Command launch, Device.Kernel kernel) {
    boolean isQueued = false;
    try {
      addAtOnce(launch);
      isQueued = true;
    } finally {
      if (!isQueued) {
        accepted.remove(kernel);
      }
    }
  }

  /** The driver's data is in the cache of the thread that is at work, so that goes on with it. */
  private void awaitAllBut(int commands) {
    for (int spins = 1; added - issued > commands; spins++) {
      if (issueAll()) {
        spins = 0;
      } else if (spins % SPINS_BEFORE_YIELD == 0) {
        Thread.yield();
      } else {
        Thread.onSpinWait();
      }
    }
  }

  /** Returns false if there is no command, or another thread is at work. */
  private boolean issueAll() {
    if (issued == added || isIssuing.get() || !isIssuing.compareAndSet(false, true)) {
      return false;
    }
    boolean fails = true;
    try {
      for (long next = issued, end = added; next < end; end = next < end ? end : added) {
        int slot = (int) (next % CAPACITY);
        Command command = Objects.requireNonNull(ring[slot]);
        if (command instanceof Command.Launch launch && precedesLaunch(next, end)) {
          device.launchBeforeOthers(launch.kernel(), launch.arguments(), launch.grid());
        } else {
          issue(command);
        }
        ring[slot] = null;
        issued = ++next;
      }
      fails = false;
      return true;
    } finally {
      hasFailed = fails;
      isIssuing.set(false);
    }
  }

  /** A driver may hold commands back until it is told to start, so it is told now and then. */
  private boolean precedesLaunch(long next, long end) {
    return next + 1 < end
        && next % LAUNCHES_PER_START != 0
        && ring[(int) ((next + 1) % CAPACITY)] instanceof Command.Launch;
  }

  private void issue(Command command) {
    if (command instanceof Command.Launch launch) {
      device.launch(launch.kernel(), launch.arguments(), launch.grid());
    } else if (command instanceof Command.Copy copy) {
      device.copy(copy.from(), copy.fromOffset(), copy.to(), copy.toOffset(), copy.bytes());
    } else {
      Command.Fill fill = (Command.Fill) command;
      device.zero(fill.buffer(), fill.offset(), fill.bytes());
    }
  }
}
