package dev.updraft.residency.scope;

import dev.updraft.backend.CopyQueue;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.opencl.OpenCl;
import dev.updraft.codegen.operators.COperators;
import dev.updraft.ir.MathMode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.Buffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** A real OpenCL device, shared by all tests, whose calls can be counted and made to fail. */
final class TestDevice implements Device {
  private static final Device REAL = OpenCl.offers(KernelCache.NONE).get(0).open();
  private static final Map<String, Kernel> KERNELS = new ConcurrentHashMap<>();
  private static final Map<Integer, ArrayDeque<Pinned>> SPARE = new HashMap<>();

  private final Set<Buffer> buffers = ConcurrentHashMap.newKeySet();
  private final List<Pinned> pinned = new ArrayList<>();
  private final Map<String, int[]> counts = new HashMap<>();
  private final QueueUsage usage = new QueueUsage();
  private Predicate<String> fails = call -> false;
  private volatile Runnable beforeWait = () -> {};

  /** From now on each wait for the main queue first runs an action, on the waiting thread. */
  void beforeEachWait(Runnable action) {
    beforeWait = action;
  }

  /** The buffers that both queues have had at once, which OpenCL leaves undefined. */
  int buffersSharedByQueues() {
    return usage.conflicts();
  }

  /** From now on the calls fail for whose name this says so. */
  synchronized void failWhen(Predicate<String> fails) {
    this.fails = fails;
  }

  synchronized int count(String call) {
    return counts.getOrDefault(call, new int[1])[0];
  }

  long bytesInUse() {
    return buffers.stream().mapToLong(Buffer::bytes).sum();
  }

  /** A kernel among the tests' resources. */
  static Kernel kernel(String name) {
    return KERNELS.computeIfAbsent(
        name,
        key -> {
          try (InputStream in = TestDevice.class.getResourceAsStream(name + ".c")) {
            String text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
            return REAL.compile(
                COperators.prelude(REAL.info().dialect(), MathMode.EXACT, text) + text, name);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private synchronized void enter(String call) {
    // Counting must not allocate after the first call, since tests watch the heap.
    if (!counts.containsKey(call)) {
      counts.put(call, new int[1]);
    }
    counts.get(call)[0]++;
    if (fails.test(call)) {
      throw new DeviceException("the device could not " + call);
    }
  }

  @Override
  public DeviceInfo info() {
    return REAL.info();
  }

  /** New memory holds rubbish, as it may on any device. */
  @Override
  public Buffer allocate(long bytes) {
    enter("allocate");
    Buffer buffer = REAL.allocate(bytes);
    buffers.add(buffer);
    synchronized (Rubbish.BYTES) {
      REAL.write(Rubbish.BYTES, buffer, 0, (int) Math.min(bytes, Rubbish.SIZE)).await();
    }
    return buffer;
  }

  private static final class Rubbish {
    static final int SIZE = 1 << 16;
    static final Pinned BYTES = REAL.pin(SIZE);

    static {
      for (int i = 0; i < SIZE; i++) {
        BYTES.bytes().put(i, (byte) 0x33);
      }
    }
  }

  @Override
  public void free(Buffer buffer) {
    if (!buffers.remove(buffer)) {
      throw new AssertionError("a buffer was freed twice");
    }
    REAL.free(buffer);
  }

  @Override
  public Pinned pin(int bytes) {
    enter("pin");
    synchronized (SPARE) {
      Pinned spare = SPARE.computeIfAbsent(bytes, key -> new ArrayDeque<>()).poll();
      pinned.add(spare == null ? REAL.pin(bytes) : spare);
      return pinned.get(pinned.size() - 1);
    }
  }

  @Override
  public Pending write(Pinned from, Buffer to, long offset, int bytes) {
    enter("write");
    return usage.onMainQueue(to, REAL.write(from, to, offset, bytes));
  }

  @Override
  public Pending read(Buffer from, long offset, Pinned to, int bytes) {
    enter("read");
    Pending copy = usage.onMainQueue(from, REAL.read(from, offset, to, bytes));
    return () -> {
      beforeWait.run();
      copy.await();
    };
  }

  @Override
  public void readBlocking(Buffer from, long offset, Pinned to, int bytes) {
    enter("read and wait");
    REAL.readBlocking(from, offset, to, bytes);
  }

  @Override
  public void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    enter("copy");
    usage.onMainQueue(List.of(from, to));
    REAL.copy(from, fromOffset, to, toOffset, bytes);
  }

  @Override
  public void zero(Buffer buffer, long offset, long bytes) {
    enter("zero");
    usage.onMainQueue(List.of(buffer));
    REAL.zero(buffer, offset, bytes);
  }

  @Override
  public Kernel compile(String source, String entry) {
    enter("compile");
    return KERNELS.computeIfAbsent(source, key -> REAL.compile(source, entry));
  }

  @Override
  public void launch(Kernel kernel, List<Object> arguments, Grid grid) {
    enter("launch");
    usage.onMainQueue(arguments);
    REAL.launch(kernel, arguments, grid);
  }

  @Override
  public Optional<CopyQueue> copyQueue() {
    CopyQueue real = REAL.copyQueue().orElseThrow();
    return Optional.of(
        new CopyQueue() {
          @Override
          public Pending write(Pinned from, Buffer to, long offset, int bytes) {
            enter("write beside the queue");
            return usage.onCopyQueue(to, real.write(from, to, offset, bytes));
          }

          @Override
          public Pending read(Buffer from, long offset, Pinned to, int bytes) {
            enter("read");
            return usage.onCopyQueue(from, real.read(from, offset, to, bytes));
          }
        });
  }

  @Override
  public void finish() {
    enter("finish");
    beforeWait.run();
    long commands = usage.commands();
    REAL.finish();
    usage.ended(commands);
  }

  @Override
  public void close() {
    REAL.finish();
    List.copyOf(buffers).forEach(this::free);
    synchronized (SPARE) {
      pinned.forEach(memory -> SPARE.get(memory.bytes().capacity()).add(memory));
      pinned.clear();
    }
  }
}
