package dev.updraft.backend;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.backend.Device.Buffer;
import dev.updraft.backend.Device.Kernel;
import dev.updraft.codegen.operators.COperators;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Op;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.residency.transfer.Transfers;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What every {@link Device} must do, tried on a real one. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class DeviceContract {
  private static final String ADD =
      """
      KERNEL void add(GLOBAL jint *a, jint amount) {
        a[GROUP_X * WIDTH + LOCAL_X] += amount;
      }
      """;
  private static final Grid LINE = Grid.line(2, 32);
  private static final Executor NEW_THREAD = task -> new Thread(task).start();

  private Device device;
  private Transfers transfers;
  private Kernel add;

  /** The devices to choose from. A GPU is preferred. */
  protected abstract List<AvailableDevice> offers(KernelCache cache);

  @BeforeAll
  void open() {
    device = open(KernelCache.NONE);
    transfers = new Transfers(new CommandStream(device, false, refusal -> {}), 3);
    add = compile(device, ADD, "add");
  }

  @AfterAll
  void close() {
    if (device != null) {
      transfers.close();
      device.close();
    }
  }

  @Test
  void copiesOfEverySizeArriveAtTheirOffsetAndNowhereElse() {
    for (int size : new int[] {0, 1, 7, 4096, 262_144, 262_145, 3_000_001, 40_000_003}) {
      byte[] expected = random(size + 24, size);
      byte[] patch = random(size, 1);
      Buffer buffer = holding(expected);
      transfers.upload((to, at) -> to.put(patch, (int) at, to.remaining()), buffer, 11, size);
      System.arraycopy(patch, 0, expected, 11, size);
      assertArrayEquals(expected, contents(buffer).array(), size + " bytes");
      device.free(buffer);
    }
  }

  @Test
  void launchesAndBlockingReadsTakeNoHeapAfterTheFirst() {
    Buffer buffer = zeros(64 * Integer.BYTES);
    Device.Pinned host = device.pin(Integer.BYTES);
    List<Object> one = List.of(buffer, 1);
    List<Object> thousand = List.of(buffer, 1000);
    Runnable round =
        () -> {
          device.launch(add, one, LINE);
          device.launch(add, thousand, LINE);
          device.readBlocking(buffer, 63 * Integer.BYTES, host, Integer.BYTES);
          device.finish();
        };
    round.run();
    // The JDK rewrites a method handle once it has been called 127 times.
    for (int i = 1; i < 200; i++) {
      Allocations.assertNone(round);
    }
    assertEquals(200 * 1001, host.bytes().getInt(0));
  }

  @Test
  void copiesAndClearsWithinTheDeviceAtAnyAlignment() {
    int[][] cases = {{0, 16, 64_000}, {4, 8, 1236}, {1, 6, 70_001}, {16, 32, 3}, {5, 5, 0}};
    for (int[] range : cases) {
      byte[] from = random(80_000, 2);
      byte[] expected = random(80_000, 3);
      Buffer source = holding(from);
      Buffer target = holding(expected);
      device.copy(source, range[0], target, range[1], range[2]);
      device.zero(source, range[0], range[2]);
      System.arraycopy(from, range[0], expected, range[1], range[2]);
      Arrays.fill(from, range[0], range[0] + range[2], (byte) 0);
      assertArrayEquals(expected, contents(target).array());
      assertArrayEquals(from, contents(source).array());
    }
  }

  @Test
  void aKernelGetsEachKindOfScalarAndAGridOfThreeAxes() {
    String source =
        """
        KERNEL void where(jint i, GLOBAL jlong *out, jfloat f, jlong l, jdouble d) {
          jint group = (GROUP_Z * GROUPS_Y + GROUP_Y) * GROUPS_X + GROUP_X;
          jint at = (group * HEIGHT + LOCAL_Y) * WIDTH + LOCAL_X;
          out[at] = at + i + (jlong) f + l + (jlong) d;
        }
        """;
    Buffer out = zeros(2 * 3 * 4 * 8 * 2 * Long.BYTES);
    List<Object> arguments = List.of(-7, out, 1000f, 1L << 40, 1e15);
    device.launch(compile(device, source, "where"), arguments, new Grid(2, 3, 4, 8, 2));
    ByteBuffer result = contents(out);
    for (int at = 0; result.hasRemaining(); at++) {
      assertEquals(at - 7 + 1000 + (1L << 40) + (long) 1e15, result.getLong());
    }
  }

  @Test
  void floatsAreJavasDownToTheDenormals() {
    String product = spell(Op.MUL, "v[0]", "v[1]");
    String source =
        """
        KERNEL void arithmetic(GLOBAL jfloat *all) {
          GLOBAL jfloat *v = all + 3 * (GROUP_X * WIDTH + LOCAL_X);
          jfloat sum = %s, quotient = %s, root = %s;
          v[0] = sum; v[1] = quotient; v[2] = root;
        }
        """
            .formatted(spell(Op.ADD, product, "v[2]"), spell(Op.DIV, "v[0]", "v[1]"), "sqrt(v[2])");
    Random random = new Random(4);
    ByteBuffer in = ByteBuffer.allocate(4096 * 3 * Float.BYTES).order(ByteOrder.nativeOrder());
    while (in.hasRemaining()) {
      in.putFloat(random.nextFloat() * (random.nextInt(4) == 0 ? Float.MIN_NORMAL : 1));
    }
    Buffer buffer = holding(in.array());
    device.launch(compile(device, source, "arithmetic"), List.of(buffer), Grid.line(64, 64));
    ByteBuffer out = contents(buffer);
    for (in.rewind(); in.hasRemaining(); ) {
      float a = in.getFloat();
      float b = in.getFloat();
      float c = in.getFloat();
      assertEquals(a * b + c, out.getFloat());
      assertEquals(a / b, out.getFloat());
      assertEquals((float) Math.sqrt(c), out.getFloat());
    }
    assertTrue(device.info().exactFloats() && device.info().doubles());
  }

  @Test
  void aParameterThatIsNotUsedNeedsNoBuffer() {
    String source =
        """
        KERNEL void choose(GLOBAL jint *a, GLOBAL jint *b, jint first) {
          (first ? a : b)[0] = 7 + first;
        }
        """;
    Kernel choose = compile(device, source, "choose");
    Buffer one = zeros(4);
    Buffer other = zeros(4);
    device.launch(choose, List.of(one, Device.NO_BUFFER, 1), Grid.line(1, 1));
    device.launch(choose, List.of(Device.NO_BUFFER, other, 0), Grid.line(1, 1));
    device.finish();
    assertEquals(8, contents(one).getInt(0));
    assertEquals(7, contents(other).getInt(0));
  }

  @Test
  void thousandsOfQueuedLaunchesEachRunOnceWithTheirOwnArguments() {
    Buffer buffer = zeros(256);
    for (int i = 1; i <= 5000; i++) {
      device.launch(add, List.of(buffer, i), LINE);
    }
    device.launch(add, List.of(buffer, 1), Grid.line(0, 32));
    device.finish();
    assertEquals(5000 * 5001 / 2, contents(buffer).getInt(252));
  }

  @Test
  void threadsShareAKernelAndFreeEachOthersBuffers() {
    List<CompletableFuture<Void>> running = new ArrayList<>();
    for (int amount : IntStream.rangeClosed(1, 6).toArray()) {
      running.add(
          CompletableFuture.supplyAsync(() -> zeros(256), NEW_THREAD)
              .thenApplyAsync(
                  buffer -> {
                    for (int i = 1; i <= 30; i++) {
                      device.launch(add, List.of(buffer, amount), LINE);
                      assertEquals(i * amount, contents(buffer).getInt());
                    }
                    device.launch(add, List.of(buffer, amount), LINE);
                    return buffer;
                  },
                  NEW_THREAD)
              .thenAcceptAsync(device::free, NEW_THREAD)
              .thenRunAsync(device::finish, NEW_THREAD));
    }
    running.forEach(CompletableFuture::join);
  }

  @Test
  void theCopyQueueDownloadsOneBufferWhileTheMainQueueUploadsAnother() {
    byte[] expected = random(12_000_000, 6);
    Buffer first = holding(expected);
    transfers.stream().finish();
    Transfers beside = transfers.stream().newCopyStream().map(transfers::on).orElse(transfers);
    byte[] back = new byte[expected.length];
    CompletableFuture<Void> download =
        CompletableFuture.runAsync(
            () ->
                beside.download(
                    first,
                    0,
                    back.length,
                    (from, at) -> from.get(back, (int) at, from.remaining())),
            NEW_THREAD);
    Buffer second = holding(expected);
    download.join();
    assertArrayEquals(expected, back);
    assertArrayEquals(expected, contents(second).array());
  }

  @Test
  void anInterruptNeitherEndsACallNorIsLost() {
    Thread.currentThread().interrupt();
    byte[] data = random(2_000_000, 5);
    byte[] back = contents(holding(data)).array();
    device.finish();
    assertTrue(Thread.interrupted());
    assertArrayEquals(data, back);
  }

  @Test
  void aFailedCompileQuotesTheCompilersError() {
    String source = "KERNEL void broken(GLOBAL jint *a) { a[0] = nowhere; }";
    String message = refusal(() -> compile(device, source, "broken"));
    assertTrue(message.contains("broken") && message.contains("nowhere"), message);
    assertEquals(1, message.lines().count());
    assertTrue(refusal(() -> compile(device, ADD, "absent")).contains("absent"));
  }

  @Test
  void aLaunchThatTheDriverRefusesThrowsAndChangesNothing() {
    int tooWide = device.info().largestGroup() * 2;
    Buffer buffer = zeros(tooWide * Integer.BYTES);
    device.launch(add, List.of(buffer, 1), LINE);
    assertTrue(
        refusal(() -> device.launch(add, List.of(buffer, 10), Grid.line(1, tooWide)))
            .contains("launch"));
    refusal(() -> device.launch(add, List.of(buffer), LINE));
    device.launch(add, List.of(buffer, 100), LINE);
    device.finish();
    assertEquals(101, contents(buffer).getInt());
  }

  @Test
  void badRangesFreedBuffersAndHugeAllocationsAreRefused() {
    Buffer buffer = zeros(256);
    Device.Pinned host = device.pin(512);
    refusal(() -> device.write(host, buffer, 1, 256));
    refusal(() -> device.read(buffer, 0, host, 257));
    refusal(() -> device.zero(buffer, 256, 4));
    device.launch(add, List.of(buffer, 1), LINE);
    device.free(buffer);
    device.free(buffer);
    refusal(() -> device.launch(add, List.of(buffer, 1), LINE));
    assertTrue(refusal(() -> device.allocate(1L << 50)).contains("allocate"));
    device.finish();
  }

  @Test
  void aSecondDeviceTakesAKernelFromTheCacheAndRefusesCallsOnceClosed(@TempDir Path folder) {
    List<String> warnings = new ArrayList<>();
    KernelCache cache = new KernelCache(folder.resolve("kernels"), 1 << 26, warnings::add);
    try (Device first = open(cache)) {
      assertFalse(compile(first, ADD, "add").cached());
    }
    Device second = open(cache);
    Kernel kernel = compile(second, ADD, "add");
    Buffer buffer = second.allocate(256);
    Device.Pinned host = second.pin(256);
    second.zero(buffer, 0, 256);
    second.launch(kernel, List.of(buffer, 42), LINE);
    second.read(buffer, 0, host, 256).await();
    assertTrue(kernel.cached());
    assertEquals(42, host.bytes().getInt(252));
    assertEquals(List.of(), warnings);

    second.close();
    second.close();
    second.free(buffer);
    assertTrue(refusal(() -> second.launch(kernel, List.of(buffer, 1), LINE)).contains("closed"));
  }

  @Test
  void kernelsThatAreCompiledTogetherKeepTheirOwnFunctionsAlsoInTheCache(@TempDir Path folder) {
    KernelCache cache = new KernelCache(folder.resolve("kernels"), 1 << 26, warning -> {});
    for (boolean isCached : new boolean[] {false, true}) {
      try (Device own = open(cache)) {
        List<String> sources = Stream.of("7", "8", "9").map(n -> storing(own, n)).toList();
        List<Kernel> kernels = own.compileAll(sources, "store");
        Buffer buffer = own.allocate(256);
        Device.Pinned host = own.pin(256);
        for (int i = 0; i < kernels.size(); i++) {
          own.launch(kernels.get(i), List.of(buffer), LINE);
          own.read(buffer, 0, host, 256).await();
          assertEquals(107 + i, host.bytes().getInt(0));
          assertEquals(isCached, kernels.get(i).cached());
        }
      }
    }
  }

  private static String storing(Device on, String number) {
    String kernel =
        """
        OUTLINED jint part(jint a) { return java_add_int(a, %s); }
        KERNEL void store(GLOBAL jint *a) { a[GROUP_X * WIDTH + LOCAL_X] = part(100); }
        """
            .formatted(number);
    return COperators.prelude(on.info().dialect(), MathMode.EXACT, kernel) + kernel;
  }

  /** The device that the tests share. */
  protected Device device() {
    return device;
  }

  private Device open(KernelCache cache) {
    List<AvailableDevice> offers = offers(cache);
    return offers.stream().filter(AvailableDevice::gpu).findFirst().orElse(offers.get(0)).open();
  }

  private static Kernel compile(Device on, String kernel, String entry) {
    String prelude = COperators.prelude(on.info().dialect(), MathMode.EXACT, kernel);
    return on.compile(prelude + kernel, entry);
  }

  private static String spell(Op op, String... operands) {
    return COperators.spell(op, Kind.FLOAT, MathMode.EXACT, operands);
  }

  private static String refusal(Runnable call) {
    return assertThrows(DeviceException.class, call::run).getMessage();
  }

  private static byte[] random(int size, long seed) {
    byte[] bytes = new byte[size];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  private Buffer zeros(int bytes) {
    Buffer buffer = device.allocate(bytes);
    device.zero(buffer, 0, bytes);
    return buffer;
  }

  private Buffer holding(byte[] data) {
    Buffer buffer = device.allocate(data.length);
    transfers.upload((to, at) -> to.put(data, (int) at, to.remaining()), buffer, 0, data.length);
    return buffer;
  }

  private ByteBuffer contents(Buffer buffer) {
    byte[] data = new byte[(int) buffer.bytes()];
    transfers.download(
        buffer, 0, data.length, (from, at) -> from.get(data, (int) at, from.remaining()));
    return ByteBuffer.wrap(data).order(ByteOrder.nativeOrder());
  }
}
