import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import sun.misc.Unsafe;

/** Loops over memory segments. Its argument selects a group of them. */
public class Segments {
  static final int N = 4096;
  static final ValueLayout.OfInt BIG_INT = JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);
  static final Unsafe UNSAFE = unsafe();
  static final Random RANDOM = new Random(1);

  record Tensor(MemorySegment data, long address) {}

  record Model(Tensor[] layers, FloatBuffer bias, float[] scale) {}

  static void scale(MemorySegment in, MemorySegment out, int n) {
    for (int i = 0; i < n; i++) {
      out.setAtIndex(JAVA_FLOAT, i, in.get(JAVA_FLOAT, 4L * i) * 2 + 1);
    }
  }

  static void records(MemorySegment in, MemorySegment out) {
    for (long i = 0; i < in.byteSize() / 15; i++) {
      MemorySegment one = in.asSlice(i * 15, 15);
      long sum = one.get(JAVA_LONG_UNALIGNED, 1) + one.get(JAVA_CHAR_UNALIGNED, 9);
      out.set(BIG_INT, i * 4, one.get(JAVA_BOOLEAN, 0) ? (int) (sum >> 7) : (int) sum);
    }
  }

  static void rows(MemorySegment in, int[] out, MemorySegment copy, int width) {
    for (int r = 0; r < out.length / width; r++) {
      MemorySegment.copy(in, BIG_INT, 4L * r * width, out, r * width, width);
      MemorySegment.copy(in, 4L * r * width, copy, 4L * r * width, 5);
      copy.asSlice(4L * r * width + 8, 3).fill((byte) r);
    }
  }

  static void bulk(FloatBuffer in, float[] out) {
    for (int r = 0; r < out.length / 8; r++) {
      in.get(r * 8, out, out.length - 8 - r * 8, 8);
    }
  }

  static void raw(Tensor tensor, float[] out) {
    for (int i = 0; i < out.length; i++) {
      float scale = Float.float16ToFloat((short) (UNSAFE.getShort(tensor.data.address() + i * 3L) & 0x3fff));
      out[i] = scale * UNSAFE.getByte(tensor.address + i * 3L + 2);
    }
  }

  static void far(MemorySegment file, long start, int[] out) {
    for (int i = 0; i < out.length; i++) {
      out[i] = file.get(JAVA_INT, start + 4L * i);
      file.set(JAVA_INT, start + 4L * i, out[i] + i);
    }
  }

  static void parallel(MemorySegment in, float[] out) {
    IntStream.range(0, out.length).parallel().forEach(i -> out[i] = in.getAtIndex(JAVA_FLOAT, i));
  }

  static void wrapped(Buffer in, Buffer out, int n) {
    for (int i = 0; i < n; i++) {
      MemorySegment from = MemorySegment.ofBuffer(in);
      int value = from.getAtIndex(JAVA_INT, i) + (int) from.byteSize();
      MemorySegment.ofBuffer(out).setAtIndex(BIG_INT, i, from.isReadOnly() ? value : -value);
    }
  }

  static void wrappedAndPlain(IntBuffer data) {
    for (int i = 0; i < 900; i++) MemorySegment.ofBuffer(data).setAtIndex(JAVA_INT, i + 1, data.get(i) + 1);
  }

  static void streams(Tensor[] layers, float[] out) {
    for (Tensor layer : layers) {
      for (int i = 0; i < N; i++) out[i] /= 2;
      IntStream.range(0, N).parallel().forEach(i -> out[i] += layer.data.getAtIndex(JAVA_FLOAT, i));
      for (int i = 0; i < N; i++) out[i] -= i;
    }
  }

  static void layer(Model model, MemorySegment weights, float[] out) {
    for (int i = 0; i < N; i++) {
      out[i] += weights.getAtIndex(JAVA_FLOAT, i) * model.scale[i] + model.bias.get(i);
    }
  }

  static void infer(Model model, String name, float[] out) {
    for (Tensor tensor : model.layers) {
      layer(model, tensor.data.asReadOnly(), out);
    }
    layer(model, MemorySegment.ofBuffer(model.bias), out);
  }

  static void train(Model model, MemorySegment other, float[] out) {
    layer(model, model.layers[0].data, out);
    scale(other, model.layers[0].data, N);
    layer(model, other, model.scale);
  }

  static void steps(MemorySegment a, MemorySegment b) {
    for (int step = 0; step < 10; step++) {
      scale(a, b, (int) a.byteSize() / 4);
      scale(b.asSlice(0), a, N);
    }
  }

  /** Each loop sees the same bytes under another name, and the host looks in between. */
  static void aliases(MemorySegment a, MemorySegment b, MemorySegment tail, FloatBuffer view, float[] out) {
    scale(b, a, N);
    scale(tail, b, N / 2);
    scale(b, tail, N / 2);
    bulk(view, out);
    scale(a, b, N);
    System.out.println(a.getAtIndex(JAVA_FLOAT, N - 1));
    a.setAtIndex(JAVA_FLOAT, 3, 42);
    scale(a, b, N);
  }

  static void closes(Arena arena, MemorySegment in, MemorySegment out) {
    scale(in, out, N);
    arena.close();
  }

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "layouts" -> layouts();
      case "throws" -> exceptions();
      case "wrapped" -> wrappedBuffers();
      case "streams" -> streamsInLayers();
      case "large" -> large();
      case "copies" -> copies();
      case "regions" -> regions();
      case "changes" -> changes();
      default -> resident();
    }
  }

  static void layouts() {
    try (Arena confined = Arena.ofConfined(); Arena shared = Arena.ofShared()) {
      MemorySegment in = floats(confined);
      for (MemorySegment out :
          new MemorySegment[] {
            floats(shared), floats(Arena.ofAuto()), MemorySegment.ofArray(new float[N + 2]).asSlice(8)
          }) {
        scale(in, out, N);
        print(out);
      }
      byte[] bytes = new byte[15 * N];
      RANDOM.nextBytes(bytes);
      MemorySegment packed = confined.allocateFrom(JAVA_BYTE, bytes);
      MemorySegment out = floats(shared);
      for (MemorySegment source :
          new MemorySegment[] {
            packed, MemorySegment.ofArray(bytes), MemorySegment.ofArray(packed.toArray(JAVA_LONG_UNALIGNED))
          }) {
        records(source, out.fill((byte) 0));
        print(out);
      }
      int[] ints = new int[N];
      rows(in, ints, out, 16);
      System.out.println(Arrays.hashCode(ints));
      print(out);
      float[] result = new float[N];
      bulk(in.asByteBuffer().asFloatBuffer(), result);
      System.out.println(Arrays.hashCode(result));
      UNSAFE.getByte(packed.address());
      raw(new Tensor(packed, packed.address()), result);
      System.out.println(Arrays.hashCode(result));
      parallel(floats(shared), result);
      System.out.println(Arrays.hashCode(result));
    }
  }

  static void exceptions() throws InterruptedException {
    Arena arena = Arena.ofConfined();
    MemorySegment in = floats(arena);
    MemorySegment out = floats(Arena.global());
    attempt(() -> scale(in, out.asReadOnly(), N));
    attempt(() -> scale(in.asSlice(0, 400), out, N));
    attempt(() -> scale(in.asSlice(2), out, 100));
    attempt(() -> scale(MemorySegment.ofArray(new byte[4 * N]), out, N));
    attempt(() -> scale(in.asSlice(0, 4 * N - 4), in.asSlice(4), N - 1));
    print(in);
    Thread other = new Thread(() -> attempt(() -> scale(in, out, N)));
    other.start();
    other.join();
    // The bytes beyond the slice are allocated, so the JVM reads them.
    MemorySegment slice = in.asSlice(0, 100);
    float[] result = new float[N];
    UNSAFE.getByte(in.address());
    raw(new Tensor(slice, slice.address()), result);
    System.out.println(Arrays.hashCode(result));
    FloatBuffer view = in.asByteBuffer().asFloatBuffer();
    arena.close();
    attempt(() -> scale(in, out, N));
    attempt(() -> bulk(view, result));
    print(out);
  }

  static void wrappedBuffers() {
    Arena arena = Arena.ofConfined();
    ByteBuffer in = floats(arena).asByteBuffer();
    ByteBuffer out = ByteBuffer.allocateDirect(4 * N);
    Buffer[][] pairs = {
      {in, out},
      {in.duplicate().position(8).limit(4000), out.duplicate().position(400)},
      {in.asReadOnlyBuffer().position(12), out.asDoubleBuffer().position(3)},
      {in.slice(16, 4000).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().position(5), out.asCharBuffer()},
      {in.asShortBuffer().asReadOnlyBuffer().position(2), out.asLongBuffer().limit(500)},
      // Each of these throws, or has iterations that depend on each other.
      {in.duplicate().limit(400), out},
      {in, out.asIntBuffer().position(1).limit(900)},
      {in.duplicate().position(2), out},
      {in, out.asReadOnlyBuffer()},
      {out, out.duplicate().position(4)},
      {null, out}
    };
    for (Buffer[] pair : pairs) {
      attempt(() -> wrapped(pair[0], pair[1], 900));
      System.out.println(out.hashCode());
    }
    wrappedAndPlain(out.order(ByteOrder.nativeOrder()).asIntBuffer());
    System.out.println(out.hashCode());
    wrapped(in.position(40), out, 900);
    System.out.println(out.hashCode());
    arena.close();
    attempt(() -> wrapped(in, out, 900));
  }

  static void streamsInLayers() {
    float[] out = new float[N];
    streams(new Tensor[] {new Tensor(floats(Arena.global()), 0), new Tensor(floats(Arena.ofShared()), 0)}, out);
    System.out.println(Arrays.hashCode(out));
    Tensor confined = new Tensor(floats(Arena.ofConfined()), 0);
    try {
      streams(new Tensor[] {confined, confined}, out);
    } catch (WrongThreadException e) {
      // Whether another thread takes a part of the stream differs between runs.
    }
  }

  static void large() throws Exception {
    try (Arena arena = Arena.ofConfined();
        FileChannel channel =
            FileChannel.open(
                Path.of("sparse"),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.SPARSE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
      MemorySegment file = channel.map(FileChannel.MapMode.READ_WRITE, 0, (9L << 30) + 400, arena);
      int[] out = new int[N];
      for (long start : new long[] {(1L << 31) - 1000, (1L << 33) - 8, file.byteSize() - 4 * N}) {
        file.asSlice(start, 4 * N).copyFrom(floats(arena));
        far(file, start, out);
        System.out.println(Arrays.hashCode(out));
        print(file.asSlice(start, 4 * N));
      }
      attempt(() -> far(file, file.byteSize() - 400, out));
    }
  }

  static void regions() {
    Arena arena = Arena.ofConfined();
    MemorySegment a = floats(arena);
    MemorySegment b = floats(Arena.ofAuto());
    steps(a, b);
    print(a);
    float[] out = new float[N];
    FloatBuffer view = a.asByteBuffer().order(ByteOrder.nativeOrder()).asFloatBuffer();
    aliases(a, b, a.asSlice(2 * N), view, out);
    System.out.println(Arrays.hashCode(out));
    print(b);
    closes(arena, b, a);
  }

  /** Between its loops the host copies between segments and arrays, in each direction. */
  static void exchange(MemorySegment a, MemorySegment b, float[] array, FloatBuffer table) {
    MemorySegment wrapped = MemorySegment.ofArray(array);
    for (int step = 0; step < 3; step++) {
      scale(a, a, N);
      scale(b, b, N);
      bulk(table, array);
      MemorySegment.copy(array, 8, a, JAVA_FLOAT, 4L * step, 16);
      MemorySegment.copy(a, JAVA_FLOAT, 40, array, 100, 16);
      scale(wrapped, wrapped, N);
    }
  }

  static void copies() {
    MemorySegment a = floats(Arena.ofConfined());
    MemorySegment b = floats(Arena.global());
    float[] array = new float[N];
    exchange(a, b, array, FloatBuffer.wrap(floats(Arena.global()).toArray(JAVA_FLOAT)));
    print(a);
    print(b);
    System.out.println(Arrays.hashCode(array));
    Arena closed = Arena.ofConfined();
    FloatBuffer gone = floats(closed).asByteBuffer().asFloatBuffer();
    closed.close();
    failsToGet(gone, FloatBuffer.wrap(floats(Arena.global()).toArray(JAVA_FLOAT)), array);
    System.out.println(Arrays.hashCode(array));
  }

  static void failsToGet(FloatBuffer gone, FloatBuffer table, float[] array) {
    bulk(table, array);
    try {
      gone.get(0, array, 0, 16);
    } catch (IllegalStateException e) {
      System.out.println("closed");
    }
  }

  static void resident() {
    float[] out = new float[N];
    FloatBuffer bias = ByteBuffer.allocateDirect(4 * N).order(ByteOrder.nativeOrder()).asFloatBuffer().put(5, 1);
    float[] scale = floats(Arena.global()).toArray(JAVA_FLOAT);
    // The second model probably gets the addresses of the first.
    for (int version = 0; version < 2; version++) {
      try (Arena arena = Arena.ofConfined()) {
        Tensor[] layers = {new Tensor(floats(arena), 0), new Tensor(floats(arena), 0)};
        Model model = new Model(layers, bias, scale);
        for (int token = 0; token < 5; token++) {
          infer(model, "name", out);
          System.out.println(Arrays.hashCode(out));
        }
      }
    }
  }

  static void changes() {
    Tensor[] layers = {new Tensor(floats(Arena.global()), 0)};
    Model model = new Model(layers, FloatBuffer.allocate(N), new float[N]);
    float[] out = new float[N];
    for (int round = 0; round < 40; round++) {
      train(model, floats(Arena.ofAuto()), out);
      layers[0].data.setAtIndex(JAVA_FLOAT, round, 7);
      model.scale[round] = 3;
      System.out.println(Arrays.hashCode(out));
    }
  }

  static MemorySegment floats(Arena arena) {
    MemorySegment segment = arena.allocate(JAVA_FLOAT, N);
    for (int i = 0; i < N; i++) {
      segment.setAtIndex(JAVA_FLOAT, i, RANDOM.nextInt(1000) / 8f);
    }
    return segment;
  }

  static void print(MemorySegment segment) {
    System.out.println(Arrays.hashCode(segment.toArray(JAVA_BYTE)));
  }

  static void attempt(Runnable action) {
    try {
      action.run();
      System.out.println("no exception");
    } catch (RuntimeException e) {
      System.out.println(e.getClass());
    }
  }

  static Unsafe unsafe() {
    try {
      Field field = Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      return (Unsafe) field.get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
