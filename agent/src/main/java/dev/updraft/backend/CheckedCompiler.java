package dev.updraft.backend;

import dev.updraft.support.Daemons;
import dev.updraft.support.MonitorFuture;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  private final Device device;
  private final KernelCompiler compiler;
  private final KernelCache cache;
  private final KernelFactory factory;
  private final Map<String, String> settings = new TreeMap<>();
  private final String fingerprint;
  private final Queue<KernelCompiler.Compiled> all = new ConcurrentLinkedQueue<>();
  private final CompileQueue queue;

  /** A kernel of each cached program that holds several, by the program's binary. */
  private final Map<ByteBuffer, KernelCompiler.Compiled> loaded = new HashMap<>();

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
    fingerprint = "named kernel\n" + compiler.fingerprint() + "\n" + settings;
    queue = new CompileQueue(compiler, device.info().dialect().header(), all::add);
  }

  /** As {@link Device#compile}. */
  public Device.Kernel compile(String source, String entry) {
    return compile(List.of(source), entry).get(0);
  }

  /** As {@link Device#compileAll}. */
  public List<Device.Kernel> compile(List<String> sources, String entry) {
    Map<String, Device.Kernel> kernels = new HashMap<>();
    Map<String, String> missing = new LinkedHashMap<>();
    for (String source : sources) {
      String text = compiler.complete(source, entry);
      cache
          .find(keyOf(text))
          .flatMap(stored -> Signals.preserving(() -> load(stored, entry)))
          .ifPresentOrElse(
              found -> kernels.put(source, factory.of(found, source, entry, true)),
              () -> missing.put(source, text));
    }
    if (!missing.isEmpty()) {
      Iterator<CompileQueue.Built> built =
          compileChecked(List.copyOf(missing.values()), entry).iterator();
      missing.forEach(
          (source, text) -> {
            CompileQueue.Built one = built.next();
            store(keyOf(text), one);
            kernels.put(source, factory.of(one.compiled(), source, entry, false));
          });
    }
    return sources.stream().map(source -> Objects.requireNonNull(kernels.get(source))).toList();
  }

  /** Releases every kernel. No work may be queued. */
  public void close() {
    all.forEach(compiler::release);
  }

  private List<CompileQueue.Built> compileChecked(List<String> texts, String entry) {
    MonitorFuture<Optional<String>> running = startCheck();
    List<CompileQueue.Built> built;
    try {
      built = queue.compile(texts, entry);
    } finally {
      // The device must stay open for as long as the check uses it.
      running.await(Long.MAX_VALUE);
    }
    requirePassed(running);
    return built;
  }

  private String keyOf(String text) {
    return fingerprint + "\n" + text;
  }

  /** An entry of the cache is the length of the kernel's name, that name, and its program. */
  private void store(String key, CompileQueue.Built built) {
    Optional<byte[]> binary = cache.enabled() ? built.program().binary() : Optional.empty();
    if (binary.isPresent()) {
      byte[] name = built.name().getBytes(StandardCharsets.UTF_8);
      ByteBuffer stored = ByteBuffer.allocate(1 + name.length + binary.get().length);
      cache.store(key, stored.put((byte) name.length).put(name).put(binary.get()).array());
    }
  }

  private Optional<KernelCompiler.Compiled> load(byte[] stored, String entry) {
    String name = new String(stored, 1, stored[0], StandardCharsets.UTF_8);
    byte[] binary = Arrays.copyOfRange(stored, 1 + stored[0], stored.length);
    Optional<KernelCompiler.Compiled> found =
        name.equals(entry) ? compiler.fromBinary(binary, name) : loadShared(binary, name);
    found.ifPresent(all::add);
    return found;
  }

  private Optional<KernelCompiler.Compiled> loadShared(byte[] binary, String name) {
    synchronized (loaded) {
      KernelCompiler.Compiled known = loaded.get(ByteBuffer.wrap(binary));
      if (known != null) {
        return Optional.of(compiler.sibling(known, name));
      }
      Optional<KernelCompiler.Compiled> found = compiler.fromBinary(binary, name);
      found.ifPresent(first -> loaded.put(ByteBuffer.wrap(binary), first));
      return found;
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
    KernelCompiler.Compiled compiled =
        queue.compile(List.of(compiler.complete(source, entry)), entry).get(0).compiled();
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
