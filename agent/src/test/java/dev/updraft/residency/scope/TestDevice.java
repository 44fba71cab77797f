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
  private Predicate<String> fails = call -> false;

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
    return REAL.write(from, to, offset, bytes);
  }

  @Override
  public Pending read(Buffer from, long offset, Pinned to, int bytes) {
    enter("read");
    return REAL.read(from, offset, to, bytes);
  }

  @Override
  public void readBlocking(Buffer from, long offset, Pinned to, int bytes) {
    enter("read and wait");
    REAL.readBlocking(from, offset, to, bytes);
  }

  @Override
  public void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    enter("copy");
    REAL.copy(from, fromOffset, to, toOffset, bytes);
  }

  @Override
  public void zero(Buffer buffer, long offset, long bytes) {
    enter("zero");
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
    REAL.launch(kernel, arguments, grid);
  }

  @Override
  public Device lane() {
    Device lane = REAL.lane();
    return new CopyQueue(
        this,
        (from, offset, to, bytes) -> {
          enter("read");
          return lane.read(from, offset, to, bytes);
        },
        (from, to, offset, bytes) -> {
          enter("write beside the queue");
          return lane.write(from, to, offset, bytes);
        });
  }

  @Override
  public void finish() {
    enter("finish");
    REAL.finish();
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
