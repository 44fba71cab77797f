package programs;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;

/**
 * Loops over NIO buffers of every kind. The methods named {@code unsafe..} must not be offloaded.
 */
public final class Buffers {
  private static final int BYTES = 16_000;

  static void axpy(FloatBuffer x, FloatBuffer y) {
    for (int i = 0; i < y.limit(); i++) {
      y.put(i, y.get(i) + 2f * x.get(i));
    }
  }

  static void convert(ByteBuffer from, ByteBuffer to) {
    for (int i = 0; i < 1000; i++) {
      to.putDouble(12 * i + 1, from.getLong(8 * i) + from.getShort(i) + from.getChar(i + 3));
      to.putShort(12 * i + 9, (short) from.getInt(i)).put(12 * i, from.get(i));
    }
  }

  static void count(ShortBuffer values, IntBuffer size, IntBuffer bins) {
    for (int i = 0; i < size.get(0); i++) {
      int bin = values.get(i) & 63;
      bins.put(bin, bins.get(bin) + 1);
    }
  }

  static void clamp(IntBuffer where, DoubleBuffer from, DoubleBuffer to) {
    for (int i = 0; i < 1000; i++) {
      if (from.get(where.get(i)) > 0) {
        to.put(i, 1);
      }
    }
  }

  static void unsafeCopy(FloatBuffer from, FloatBuffer to, int count) {
    for (int i = 0; i < count; i++) {
      to.put(i, from.get(i) + 1);
    }
  }

  static void unsafeRewind(FloatBuffer from, FloatBuffer to) {
    for (int i = 0; i < 3000; i++) {
      to.put(i, from.rewind().get(i) + 1);
    }
  }

  private static ByteBuffer bytes(boolean direct, ByteOrder order, int seed) {
    ByteBuffer all = direct ? ByteBuffer.allocateDirect(BYTES + 8) : ByteBuffer.allocate(BYTES + 8);
    ByteBuffer slice = all.slice(8, BYTES).order(order);
    Random random = new Random(seed);
    for (int i = 0; i < BYTES; i += Float.BYTES) {
      slice.putFloat(i, random.nextFloat() - 0.5f);
    }
    return slice;
  }

  private static void attempt(Runnable loop) {
    try {
      loop.run();
    } catch (RuntimeException e) {
      // The message depends on whether the JIT has compiled the check.
      System.out.println(e.getClass());
    }
  }

  private static void runAll(boolean direct, ByteOrder order) {
    ByteBuffer a = bytes(direct, order, 1);
    ByteBuffer b = bytes(direct, order, 2);
    axpy(a.asFloatBuffer().asReadOnlyBuffer(), b.asFloatBuffer().position(5).slice().limit(3000));
    System.out.println(b.hashCode());
    convert(a, b);
    System.out.println(b.hashCode());
    if (direct) {
      IntBuffer where = bytes(true, order, 3).asIntBuffer();
      count(a.asShortBuffer(), IntBuffer.wrap(new int[] {5000}), b.asIntBuffer());
      for (int i = 0; i < 1000; i++) {
        where.put(i, i * 7 % 2000);
      }
      clamp(where, a.asDoubleBuffer(), b.asDoubleBuffer());
      where.put(600, 2000);
      attempt(() -> clamp(where, b.asDoubleBuffer(), a.asDoubleBuffer()));
    }
    attempt(() -> unsafeCopy(a.asFloatBuffer(), b.asFloatBuffer().limit(2000), 3000));
    attempt(() -> unsafeCopy(a.asFloatBuffer(), b.asFloatBuffer().asReadOnlyBuffer(), 3000));
    unsafeCopy(a.asFloatBuffer(), a.asFloatBuffer().position(1).slice(), 3000);
    unsafeRewind(b.asFloatBuffer(), b.asFloatBuffer().position(1).slice());
    System.out.println(a.hashCode() + " " + b.hashCode());
  }

  public static void main(String[] args) throws Exception {
    runAll(true, ByteOrder.LITTLE_ENDIAN);
    runAll(true, ByteOrder.BIG_ENDIAN);
    runAll(false, ByteOrder.LITTLE_ENDIAN);
    runAll(false, ByteOrder.BIG_ENDIAN);
    Path file = Files.createTempFile(Path.of("."), "mapped", ".bin");
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      FloatBuffer once = channel.map(FileChannel.MapMode.READ_WRITE, 0, BYTES).asFloatBuffer();
      FloatBuffer again = channel.map(FileChannel.MapMode.READ_WRITE, 4, BYTES).asFloatBuffer();
      axpy(FloatBuffer.wrap(new float[BYTES]), once);
      unsafeCopy(once, again, 3000);
      System.out.println(once.hashCode());
    }
  }
}
