package dev.updraft.backend;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the JVM's signal handlers in place while a driver starts or compiles. HotSpot needs them
 * for null checks, safepoints and division by zero. A driver built on LLVM installs its own the
 * first time that it compiles, and PoCL adds one that makes a division by zero go unnoticed in the
 * whole process.
 *
 * <p>LLVM installs its handlers once and is not told that they are gone, so putting the JVM's back
 * is final. As the program's threads run meanwhile, the gap must be short. So a shared LLVM is made
 * to install them before it compiles, and a thread watches for any other driver.
 */
public final class Signals {
  /** Linux's SIGSEGV, SIGFPE, SIGBUS, SIGILL, SIGQUIT, SIGUSR2, SIGPIPE and SIGXFSZ. */
  private static final int[] RESERVED = {11, 8, 7, 4, 3, 12, 13, 25};

  private static final int MORE_THAN_A_SIGACTION = 256;
  private static final String LLVM_INSTALL = "_ZN4llvm3sys20SetInterruptFunctionEPFvvE";

  /**
   * A signal within the gap makes LLVM withdraw its handlers, and install them at the next call.
   */
  private static final int LLVM_ATTEMPTS = 16;

  private static final long PERIOD_NANOS = 100_000;
  private static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

  private static @Nullable Signals shared;

  private final Function sigaction = function("sigaction");
  private final byte[][] handlers = new byte[RESERVED.length][MORE_THAN_A_SIGACTION];
  private final Set<String> libraries = new HashSet<>();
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
      Daemons.of("updraft-signals", this::watch).start();
      watched = true;
    }
    if (calls++ == 0) {
      for (int i = 0; i < RESERVED.length; i++) {
        sigaction.invokeInt(new Object[] {RESERVED[i], null, handlers[i]});
      }
    }
    for (String library : llvmLibraries()) {
      if (libraries.add(library)) {
        provoke(library);
      }
    }
  }

  private void provoke(String llvm) {
    try {
      // JNA's own flags would show this LLVM's symbols to every other driver.
      Map<String, Integer> lazyAndLocal = Map.of(Library.OPTION_OPEN_FLAGS, 1);
      Function install = NativeLibrary.getInstance(llvm, lazyAndLocal).getFunction(LLVM_INSTALL);
      restore(); // Once before, so that none of it is slow for being the first time.
      for (int attempt = 0; attempt < LLVM_ATTEMPTS; attempt++) {
        install.invokeInt(new Object[] {null});
        restore();
      }
    } catch (UnsatisfiedLinkError e) {
      // This build hides the function, which leaves it to the watching thread.
    }
  }

  private static List<String> llvmLibraries() {
    try (Stream<String> maps = Files.lines(Path.of("/proc/self/maps"), ISO_8859_1)) {
      return maps.filter(line -> line.contains("/libLLVM"))
          .map(line -> line.substring(line.indexOf('/')))
          .toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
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
