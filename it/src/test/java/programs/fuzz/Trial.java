package programs.fuzz;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;

/** Gives a generated program its data, and prints all that the program could observe. */
public final class Trial {
  private static final long[] WHOLE = {0, -1, 77, Integer.MIN_VALUE, Long.MIN_VALUE, 0x7fffffff};
  private static final double[] REAL = {
    0, -0.0, 0.5, -2.5, 1e-42, 1e-310, 3e38, 1e300, Double.NaN, Double.NEGATIVE_INFINITY
  };

  private static final Map<Class<?>, Integer> BYTES =
      Map.of(
          byte[].class,
          1,
          char[].class,
          2,
          short[].class,
          2,
          int[].class,
          4,
          float[].class,
          4,
          long[].class,
          8,
          double[].class,
          8);

  /** Whose turn it is to use the array of {@link #handOver}. */
  public static final int OURS = 0;

  public static final int THEIRS = 1;
  private static final int OVER = 2;

  /** The array that the JDK's calls back into the program reverse. */
  private static Object calledBack;

  /** Loops poll it, and nothing sets it. */
  public volatile boolean stopped;

  public volatile int turn;

  /** The same as {@link #turn}, under this object's monitor. */
  public int lockedTurn;

  public final Object label =
      new Object() {
        @Override
        public String toString() {
          callBack();
          return "label";
        }
      };

  private Thread other;
  private final List<Object> arrays = new ArrayList<>();
  private final StringBuilder transcript = new StringBuilder();

  /** Its superclass's constructor calls back. */
  public static final class Seeded extends Random {
    private static final long serialVersionUID = 1;

    public Seeded(long seed) {
      super(seed);
    }

    @Override
    public void setSeed(long seed) {
      callBack();
    }
  }

  /** So does this one's. */
  public static final class Traced extends RuntimeException {
    private static final long serialVersionUID = 1;

    @Override
    public Throwable fillInStackTrace() {
      callBack();
      return this;
    }
  }

  public static int overflow(int depth) {
    return overflow(depth + 1) + 1;
  }

  public void onCallback(Object array) {
    calledBack = array;
  }

  /**
   * Starts a thread that reverses an array once it is given the turn, and then gives the turn back.
   */
  public void handOver(Object array) {
    endHandOver();
    turn = OURS;
    lockedTurn = OURS;
    other = new Thread(() -> takeTurn(array));
    other.start();
  }

  public void joinAfterTurn() {
    turn = THEIRS;
    joinOther();
  }

  private void takeTurn(Object array) {
    while (turn == OURS && lockedTurn() == OURS) {
      Thread.yield();
    }
    if (turn != OVER && array != null) {
      reverse(array);
    }
    synchronized (this) {
      lockedTurn = OURS;
    }
    turn = OURS;
  }

  private synchronized int lockedTurn() {
    return lockedTurn;
  }

  private void endHandOver() {
    turn = OVER;
    joinOther();
  }

  private void joinOther() {
    try {
      if (other != null) {
        other.join();
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void callBack() {
    if (calledBack != null) {
      new Trial().reverse(calledBack);
    }
  }

  /** An array of any rank. Depending on the seed, a few of its elements are awkward. */
  public <T> T array(Class<T> type, long seed, int... lengths) {
    Class<?> element = type;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    Object array = Array.newInstance(element, lengths);
    fill(array, new SplittableRandom(seed), seed % 3 == 0 ? 30 : 1 << 30, seed % 4 == 0);
    keep(array);
    return type.cast(array);
  }

  public int[] indices(long seed, int length) {
    int[] indices = new SplittableRandom(seed).ints(length, 0, 16).toArray();
    keep(indices);
    return indices;
  }

  /** A buffer of bytes that is as large as an array. It is shown as numbers of the array's type. */
  public ByteBuffer bytes(Object like) {
    int length = Array.getLength(like);
    int size = length * BYTES.get(like.getClass());
    ByteBuffer buffer =
        length % 3 > 0 ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
    for (int i = 0; i < size; i++) {
      buffer.put(i, (byte) (0x3c + (i * 0x9e3779b1 >> 29)));
    }
    buffer.order(length % 2 == 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
    keep(
        like instanceof float[]
            ? buffer.asFloatBuffer()
            : like instanceof double[] ? buffer.asDoubleBuffer() : buffer.duplicate());
    return buffer;
  }

  /** Has an array shown after the call. */
  public void keep(Object array) {
    arrays.add(array);
  }

  /** A side effect that no kernel can have. */
  public void note(int value) {
    transcript.append(" note ").append(value);
  }

  /** Changes an array in a way that the agent cannot see into. */
  public void reverse(Object array) {
    for (int i = 0, j = Array.getLength(array) - 1; i < j; i++, j--) {
      Object first = Array.get(array, i);
      Array.set(array, i, Array.get(array, j));
      Array.set(array, j, first);
    }
  }

  public void show(long result) {
    transcript.append(" returned ").append(result);
  }

  public void show(Throwable thrown) {
    // A buffer's message depends on whether HotSpot has compiled its check.
    boolean ofBuffer = thrown.getClass() == IndexOutOfBoundsException.class;
    transcript.append(" threw ").append(ofBuffer ? thrown.getClass().getName() : thrown);
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frame.getClassName().startsWith("generated.")) {
        transcript.append(" at ").append(frame.getLineNumber());
      }
    }
  }

  /** Prints one line for a call, with a hash of each array in the order in which they were made. */
  public void showArrays() {
    endHandOver();
    transcript.append(" arrays");
    arrays.forEach(array -> transcript.append(' ').append(Long.toHexString(hash(array))));
    System.out.println(transcript);
    transcript.setLength(0);
    arrays.clear();
  }

  /** Unlike {@code Arrays.hashCode}, it keeps two flipped signs from cancelling. */
  private static long hash(Object array) {
    long hash = 0;
    if (array instanceof Object[] rows) {
      for (Object row : rows) {
        hash = mix(hash, hash(row));
      }
    } else if (array instanceof FloatBuffer buffer) {
      float[] floats = new float[buffer.capacity()];
      buffer.get(0, floats);
      return hash(floats);
    } else if (array instanceof DoubleBuffer buffer) {
      double[] doubles = new double[buffer.capacity()];
      buffer.get(0, doubles);
      return hash(doubles);
    } else if (array instanceof int[] ints) {
      for (int value : ints) {
        hash = mix(hash, value);
      }
    } else if (array instanceof long[] longs) {
      for (long value : longs) {
        hash = mix(hash, value);
      }
    } else if (array instanceof float[] floats) {
      for (float value : floats) {
        hash = mix(hash, Float.floatToIntBits(value));
      }
    } else if (array instanceof double[] doubles) {
      for (double value : doubles) {
        hash = mix(hash, Double.doubleToLongBits(value));
      }
    } else {
      hash = Arrays.deepHashCode(new Object[] {array});
    }
    return hash >>> 32 ^ hash & 0xffffffffL;
  }

  private static long mix(long hash, long value) {
    return Long.rotateLeft((hash ^ value) * 0x9e3779b97f4a7c15L, 29) + 1;
  }

  private static void fill(Object array, SplittableRandom random, int oneIn, boolean small) {
    for (int i = 0, length = Array.getLength(array); i < length; i++) {
      boolean awkward = random.nextInt(oneIn) == 0;
      long whole = small ? random.nextInt(-9, 10) : random.nextLong();
      double real = small ? whole / 2.0 : whole * 0x1p-60;
      if (awkward) {
        whole = WHOLE[random.nextInt(WHOLE.length)];
        real = REAL[random.nextInt(REAL.length)];
      }
      if (array instanceof Object[] rows) {
        fill(rows[i], random, oneIn, small);
      } else if (array instanceof double[] doubles) {
        doubles[i] = real;
      } else if (array instanceof float[] floats) {
        floats[i] = (float) real;
      } else if (array instanceof long[] longs) {
        longs[i] = whole;
      } else if (array instanceof int[] ints) {
        ints[i] = (int) whole;
      } else if (array instanceof short[] shorts) {
        shorts[i] = (short) whole;
      } else if (array instanceof char[] chars) {
        chars[i] = (char) whole;
      } else if (array instanceof byte[] bytes) {
        bytes[i] = (byte) whole;
      } else {
        ((boolean[]) array)[i] = whole > 0;
      }
    }
  }
}
