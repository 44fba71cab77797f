package dev.updraft.backend;

import dev.updraft.support.Daemons;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the process's signal handlers in place while a driver starts or compiles. HotSpot needs its
 * own for null checks, safepoints and division by zero, and the program may have others. A driver
 * built on LLVM replaces most of them the first time that it compiles, and PoCL adds one that makes
 * a division by zero go unnoticed in the whole process.
 *
 * <p>LLVM installs its handlers once and is not told that they are gone, so putting the old ones
 * back is final. As the program's threads run meanwhile, the gap must be short. So a shared LLVM is
 * made to install them before it compiles, and a thread watches for any other driver.
 *
 * <p>The program and the JDK may install handlers at the same time. So outside the signals that
 * HotSpot reserves, a new handler is removed only if its code is a driver's.
 */
public final class Signals {
  /** Linux's SIGSEGV, SIGFPE, SIGBUS, SIGILL, SIGQUIT, SIGUSR2, SIGPIPE and SIGXFSZ. */
  private static final List<Integer> RESERVED = List.of(11, 8, 7, 4, 3, 12, 13, 25);

  private static final int LAST_SIGNAL = 64;
  private static final String LLVM_INSTALL = "_ZN4llvm3sys20SetInterruptFunctionEPFvvE";
  private static final String POCL_HANDLER = "POCL_SIGFPE_HANDLER";

  /**
   * A signal within the gap makes LLVM withdraw its handlers, and install them at the next call.
   */
  private static final int LLVM_ATTEMPTS = 16;

  private static final long PERIOD_NANOS = 100_000;

  /** The signals that are not reserved are rare, and are looked at once in so many periods. */
  private static final int PERIODS_FOR_ALL = 100;

  private static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

  private static @Nullable Signals shared;

  private final Libc libc = new Libc();
  private final DriverCode drivers = new DriverCode();
  private final byte[][] actions = new byte[LAST_SIGNAL + 1][];
  private final Set<String> provoked = new HashSet<>();
  private int calls;
  private boolean watched;

  private Signals() {}

  /**
   * Runs the call that loads a driver and has it look for devices. The caller must be one of the
   * agent's threads, because JNA starts a thread in the caller's group.
   */
  public static <T> T startingDriver(Supplier<T> call) {
    if (!LINUX) {
      return call.get();
    }
    Libc libc = shared().libc;
    // PoCL reads the variable as it starts. Child processes would inherit it if it stayed.
    String before = System.getenv(POCL_HANDLER);
    libc.setenv(POCL_HANDLER, "0");
    try {
      return preserving(call);
    } finally {
      libc.setenv(POCL_HANDLER, before);
    }
  }

  /** Runs a call into a driver. Calls may overlap and nest. */
  public static <T> T preserving(Supplier<T> call) {
    if (!LINUX) {
      return call.get();
    }
    Signals signals = shared();
    signals.enter();
    try {
      return call.get();
    } finally {
      signals.leave();
    }
  }

  private static synchronized Signals shared() {
    if (shared == null) {
      try {
        shared = new Signals();
      } catch (LinkageError e) {
        throw new DeviceException("no driver can be started, as JNA did not load: " + e, e);
      }
    }
    return shared;
  }

  private synchronized void enter() {
    if (!watched) {
      Daemons.of("updraft-signals", this::watch).start();
      watched = true;
    }
    drivers.update(calls > 0);
    if (calls++ == 0) {
      for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
        actions[signal] = libc.sigaction(signal, null);
      }
    }
    for (String library : drivers.llvmLibraries()) {
      if (provoked.add(library)) {
        installLlvmHandlers(library);
      }
    }
  }

  private void installLlvmHandlers(String llvm) {
    try {
      Runnable install = libc.procedure(llvm, LLVM_INSTALL);
      restore(true); // Once before, so that none of it is slow for being the first time.
      for (int attempt = 0; attempt < LLVM_ATTEMPTS; attempt++) {
        install.run();
        restore(false);
      }
    } catch (UnsatisfiedLinkError e) {
      // This build hides the function, which leaves it to the watching thread.
    }
  }

  private synchronized void leave() {
    restore(true);
    drivers.update(true);
    calls--;
  }

  private void watch() {
    for (long period = 1; restoreIfInUse(period % PERIODS_FOR_ALL == 0); period++) {
      LockSupport.parkNanos(PERIOD_NANOS);
    }
  }

  private synchronized boolean restoreIfInUse(boolean all) {
    watched = calls > 0;
    if (watched) {
      restore(all);
    }
    return watched;
  }

  /** A driver that has replaced a reserved handler has probably replaced others too. */
  private void restore(boolean all) {
    boolean replaced = false;
    for (int signal : RESERVED) {
      byte[] found = libc.sigaction(signal, actions[signal]);
      replaced |= Libc.handler(found) != Libc.handler(actions[signal]);
    }
    for (int signal = 1; (all || replaced) && signal <= LAST_SIGNAL; signal++) {
      if (!RESERVED.contains(signal)) {
        restoreIfTakenByDriver(signal);
      }
    }
  }

  private void restoreIfTakenByDriver(int signal) {
    byte[] current = libc.sigaction(signal, null);
    long handler = Libc.handler(current);
    if (handler == Libc.handler(actions[signal]) || !drivers.contains(handler)) {
      actions[signal] = current;
      return;
    }
    byte[] displaced = libc.sigaction(signal, actions[signal]);
    if (Libc.handler(displaced) != handler) {
      // The program installed one between the two calls.
      libc.sigaction(signal, displaced);
    }
  }
}
