package dev.updraft.backend;

import dev.updraft.support.Daemons;
import dev.updraft.support.MonitorFuture;
import dev.updraft.support.Waits;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Takes a device's kernels from the cache, or compiles them. Drivers add options of their own, some
 * from the environment, and those can change arithmetic. So a kernel is neither used nor cached
 * until the same compiler, in the same process, has passed an {@link ArithmeticCheck}. A process
 * that finds all its kernels in the cache needs no check.
 */
public final class CheckedCompiler {
  /** Makes a device's kernel of the driver's handles. */
  public interface KernelFactory {
    Device.Kernel of(KernelCompiler.Compiled compiled, String source, String entry, boolean cached);
  }

  /** How the names start of the variables from which drivers take their compilers' settings. */
  private static final List<String> DRIVER_VARIABLES =
      List.of(
          "POCL_", "AMD_OCL_", "CL_CONFIG_", "IGC_", "RUSTICL_", "CLOVER_", "CLVK_", "OCLGRIND_");

  /** Most drivers compile one kernel at a time, and a JVM's exit waits for all that have begun. */
  private static final int MOST_AT_ONCE = 2;

  private final Device device;
  private final KernelCompiler compiler;
  private final KernelCache cache;
  private final KernelFactory factory;
  private final Map<String, String> settings = new TreeMap<>();
  private final String fingerprint;
  private final Queue<KernelCompiler.Compiled> all = new ConcurrentLinkedQueue<>();
  private final Object turns = new Object();
  private int compiling;
  private @Nullable MonitorFuture<Optional<String>> check;

  public CheckedCompiler(
      Device device, KernelCompiler compiler, KernelCache cache, KernelFactory factory) {
    this.device = device;
    this.compiler = compiler;
    this.cache = cache;
    this.factory = factory;
    System.getenv()
        .forEach(
            (name, value) -> {
              if (DRIVER_VARIABLES.stream().anyMatch(name::startsWith)) {
                settings.put(name, value);
              }
            });
    fingerprint = compiler.fingerprint() + "\n" + settings;
  }

  /** As {@link Device#compile}. */
  public Device.Kernel compile(String source, String entry) {
    String text = compiler.complete(source, entry);
    String key = fingerprint + "\n" + text;
    Optional<KernelCompiler.Compiled> stored =
        cache
            .find(key)
            .flatMap(binary -> Signals.preserving(() -> compiler.fromBinary(binary, entry)));
    if (stored.isPresent()) {
      all.add(stored.get());
      return factory.of(stored.get(), source, entry, true);
    }
    MonitorFuture<Optional<String>> running = startCheck();
    KernelCompiler.Compiled compiled;
    try {
      compiled = fromSource(text, entry);
    } finally {
      // The device must stay open for as long as the check uses it.
      running.await(Long.MAX_VALUE);
    }
    requirePassed(running);
    if (cache.enabled()) {
      Signals.preserving(() -> compiler.binary(compiled))
          .ifPresent(binary -> cache.store(key, binary));
    }
    return factory.of(compiled, source, entry, false);
  }

  /** Releases every kernel. No work may be queued. */
  public void close() {
    all.forEach(compiler::release);
  }

  private KernelCompiler.Compiled fromSource(String text, String entry) {
    synchronized (turns) {
      Waits.until(turns, () -> compiling < MOST_AT_ONCE, Long.MAX_VALUE);
      compiling++;
    }
    try {
      KernelCompiler.Compiled compiled = Signals.preserving(() -> compiler.fromSource(text, entry));
      all.add(compiled);
      return compiled;
    } finally {
      synchronized (turns) {
        compiling--;
        turns.notifyAll();
      }
    }
  }

  /** The check has a thread of its own, so that it adds little to the time of the first compile. */
  private synchronized MonitorFuture<Optional<String>> startCheck() {
    if (check == null) {
      check =
          MonitorFuture.supplyAsync(
              this::runCheck, task -> Daemons.of("updraft-arithmetic-check", task).start());
    }
    return check;
  }

  private Optional<String> runCheck() {
    String source = ArithmeticCheck.source(device.info());
    String entry = ArithmeticCheck.ENTRY;
    KernelCompiler.Compiled compiled = fromSource(compiler.complete(source, entry), entry);
    return ArithmeticCheck.firstError(device, factory.of(compiled, source, entry, false));
  }

  private void requirePassed(MonitorFuture<Optional<String>> ended) {
    Optional<String> error;
    try {
      error = ended.join();
    } catch (CompletionException e) {
      forget(ended);
      Throwable cause = e.getCause();
      throw new DeviceException(
          cause instanceof DeviceException ? String.valueOf(cause.getMessage()) : e.toString(), e);
    }
    if (error.isPresent()) {
      throw new DeviceException(
          device.info().name()
              + " does not compute "
              + error.get()
              + " as Java does"
              + (settings.isEmpty() ? "" : ", perhaps because of one of " + settings.keySet()));
    }
  }

  /** A check that could not run, as for lack of memory, is tried again with the next kernel. */
  private synchronized void forget(MonitorFuture<Optional<String>> failed) {
    if (check == failed) {
      check = null;
    }
  }
}
