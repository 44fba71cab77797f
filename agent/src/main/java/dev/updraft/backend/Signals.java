package dev.updraft.backend;

import com.sun.jna.Function;
import com.sun.jna.Platform;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the JVM's signal handlers in place while a driver starts or compiles. HotSpot needs them
 * for null checks, safepoints and division by zero. A driver built on LLVM installs its own the
 * first time that it compiles, and PoCL adds one that makes a division by zero go unnoticed in the
 * whole process.
 *
 * <p>LLVM installs its handlers once and is not told that they are gone, so putting the JVM's back
 * is final. That cannot wait for the end of the call, as the program's threads run meanwhile.
 */
public final class Signals {
  /** Linux's SIGQUIT, SIGILL, SIGBUS, SIGFPE, SIGSEGV, SIGUSR2, SIGPIPE and SIGXFSZ. */
  private static final int[] RESERVED = {3, 4, 7, 8, 11, 12, 13, 25};

  private static final int MORE_THAN_A_SIGACTION = 256;
  private static final long PERIOD_NANOS = 100_000;
  private static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

  private static @Nullable Signals shared;

  private final Function sigaction = function("sigaction");
  private final byte[][] handlers = new byte[RESERVED.length][MORE_THAN_A_SIGACTION];
  private int calls;
  private boolean watched;

  private Signals() {
    function("setenv").invokeInt(new Object[] {"POCL_SIGFPE_HANDLER", "0", 1});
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

  private static Function function(String name) {
    return Function.getFunction(Platform.C_LIBRARY_NAME, name);
  }

  private synchronized void enter() {
    if (!watched) {
      Thread watcher = new Thread(null, this::watch, "updraft-signals", 0, false);
      watcher.setDaemon(true);
      watcher.setContextClassLoader(null);
      watcher.start();
      watched = true;
    }
    if (calls++ == 0) {
      for (int i = 0; i < RESERVED.length; i++) {
        sigaction.invokeInt(new Object[] {RESERVED[i], null, handlers[i]});
      }
    }
  }

  private synchronized void leave() {
    restore();
    calls--;
  }

  private void watch() {
    while (restoreIfInUse()) {
      LockSupport.parkNanos(PERIOD_NANOS);
    }
  }

  private synchronized boolean restoreIfInUse() {
    watched = calls > 0;
    if (watched) {
      restore();
    }
    return watched;
  }

  private void restore() {
    for (int i = 0; i < RESERVED.length; i++) {
      sigaction.invokeInt(new Object[] {RESERVED[i], handlers[i], null});
    }
  }
}
