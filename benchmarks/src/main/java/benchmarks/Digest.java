package benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Enough of a result to compare it between JVMs: a hash of every bit, and for inexact arithmetic
 * the sums of interleaved parts of it.
 */
final class Digest {
  private static final int PARTS = 61;

  private final double[] sums = new double[PARTS];
  private final double[] magnitudes = new double[PARTS];
  private long hash;
  private int part;

  static Digest of(List<Object> results) {
    Digest digest = new Digest();
    results.forEach(digest::addAll);
    return digest;
  }

  static Digest parse(String text) {
    String[] words = text.split(" ", -1);
    Digest digest = new Digest();
    digest.hash = Long.parseLong(words[0]);
    Arrays.setAll(digest.sums, i -> Double.parseDouble(words[1 + 2 * i]));
    Arrays.setAll(digest.magnitudes, i -> Double.parseDouble(words[2 + 2 * i]));
    return digest;
  }

  /** With a tolerance of 0, whether every bit is the same. */
  boolean matches(Digest other, double tolerance) {
    return hash == other.hash
        || (tolerance > 0
            && IntStream.range(0, PARTS)
                .allMatch(i -> Math.abs(sums[i] - other.sums[i]) <= tolerance * magnitudes[i]));
  }

  @Override
  public String toString() {
    return IntStream.range(0, PARTS)
        .mapToObj(i -> sums[i] + " " + magnitudes[i])
        .collect(Collectors.joining(" ", hash + " ", ""));
  }

  private void addAll(Object array) {
    if (array instanceof float[] floats) {
      for (float value : floats) {
        add(Float.floatToIntBits(value), value);
      }
    } else if (array instanceof double[] doubles) {
      for (double value : doubles) {
        add(Double.doubleToLongBits(value), value);
      }
    } else if (array instanceof int[] ints) {
      for (int value : ints) {
        add(value, value);
      }
    } else if (array instanceof byte[] bytes) {
      for (byte value : bytes) {
        add(value, value);
      }
    } else if (array instanceof long[] longs) {
      for (long value : longs) {
        add(value, (double) value);
      }
    } else {
      Arrays.stream((Object[]) array).forEach(this::addAll);
    }
  }

  private void add(long bits, double value) {
    hash = Long.rotateLeft((hash ^ bits) * 0x9E3779B97F4A7C15L, 29);
    sums[part] += value;
    magnitudes[part] += Math.abs(value);
    part = part == PARTS - 1 ? 0 : part + 1;
  }
}
