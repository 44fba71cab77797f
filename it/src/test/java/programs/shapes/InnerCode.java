package programs.shapes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Streams, recursion, enums, short arrays of objects and progress reports within a loop. */
public final class InnerCode {
  private static int lastReported;

  private InnerCode() {}

  private enum Side {
    LEFT,
    RIGHT
  }

  private record Point(double x, double y) {}

  public static void compensatedSums(double[][] rows, double[] out) {
    rows[3][4] = Double.POSITIVE_INFINITY;
    for (int i = 0; i < rows.length; i++) { // expect launch
      out[2 * i] = Arrays.stream(rows[i]).map(x -> x * x * x / 3).sum();
      out[2 * i + 1] = Arrays.stream(rows[i], 1, i + 1).average().orElse(-1);
    }
  }

  public static void matchesAndCounts(long[] out) {
    for (int i = 0; i < out.length; i++) { // expect launch
      int n = i;
      boolean isPrime = IntStream.rangeClosed(2, n / 2).noneMatch(d -> n % d == 0);
      boolean isSmall = IntStream.range(0, n).allMatch(d -> d * d < 900);
      long divisors = IntStream.range(1, n).filter(d -> n % d == 0).count();
      long product = IntStream.range(1, n % 9).asLongStream().reduce(1, (a, b) -> a * b + n);
      out[i] = (isPrime ? 1 : 0) + (isSmall ? 2 : 0) + 4 * divisors + 99 * product;
    }
  }

  public static void streamsOfObjects(double[] x, double[] out) {
    List<Point> points = new ArrayList<>();
    Arrays.stream(x, 0, 40).forEach(at -> points.add(new Point(at, at * at)));
    for (int i = 0; i < x.length; i++) { // expect launch
      double at = x[i];
      double least =
          points.stream().filter(point -> point.x() > at).mapToDouble(Point::y).min().orElse(9);
      double[] steps = IntStream.range(0, 3).mapToDouble(k -> k * at).toArray();
      out[i] = least + steps[2] + (DoubleStream.of(steps).anyMatch(step -> step > 0.5) ? 1 : 0);
    }
  }

  public static void anEmptyStreamHasNoGreatest(int[] x, int[] out) {
    for (int i = 0; i < x.length; i++) { // expect exception
      out[i] = IntStream.range(0, Math.abs(i - 200)).map(k -> x[k]).max().getAsInt();
    }
  }

  public static void aBackwardRangeIsEmpty(int[] out) {
    int from = Integer.MAX_VALUE;
    int to = Integer.MIN_VALUE;
    for (int i = 0; i < out.length; i++) { // expect call
      out[i] = i + IntStream.range(from, to).toArray().length;
    }
  }

  public static void aStreamIsUsedTwice(int[] out) {
    for (int i = 0; i < out.length; i++) { // expect call
      IntStream range = IntStream.range(0, i);
      for (int k = 0; k < 1 + i / 100; k++) {
        out[i] += range.sum();
      }
    }
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  public static void aLambdaCastsItsArgument(double[] out) {
    Object[] things = new Object[out.length];
    Arrays.setAll(things, i -> i == 70 ? Side.LEFT : new Point(i, i));
    for (int i = 0; i < out.length; i++) { // expect exception
      ToDoubleFunction<Point> one = point -> 1;
      out[i] = ((ToDoubleFunction) one).applyAsDouble(things[i]);
    }
  }

  public static String eachOfAList(double[] x) {
    List<double[]> pairs = new ArrayList<>();
    Arrays.stream(x).forEach(at -> pairs.add(new double[] {at, 0}));
    pairs.forEach(pair -> pair[1] += pair[0] * 3); // expect launch
    return Arrays.deepHashCode(pairs.toArray()) + "";
  }

  public static void eachOfAListThatGrows(double[] x) {
    List<Point> points = new ArrayList<>();
    Arrays.stream(x).forEach(at -> points.add(new Point(at, 0)));
    points.forEach(point -> points.add(new Point(1, point.x()))); // expect dependence
  }

  private static long gcd(long a, long b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  private static int countDown(int n, int sum) {
    if (n == 0) {
      return sum;
    }
    return countDown(n - 1, sum + n);
  }

  private static double bounce(double x, int depth) {
    return depth == 5 || x < -0.3 ? x : x / 2 + bounce(x * x - 0.4, depth + 1);
  }

  private static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  public static void recursion(double[] x, long[] out) {
    for (int i = 0; i < x.length; i++) { // expect launch
      out[i] = gcd(i * 991L, out[i] + 7) + (long) (1e9 * bounce(x[i], 0));
    }
  }

  public static void recursionTooDeep(int[] out) {
    for (int i = 0; i < out.length; i++) { // expect exception
      out[i] = countDown(i, 0);
    }
  }

  public static void recursionThatBranches(int[] out, int n) {
    for (int i = 0; i < out.length; i++) { // expect call
      out[i] += fibonacci(n - 10);
    }
  }

  public static void enumsAndOptionals(double[] x, double[] out) {
    Side[] sides = new Side[x.length];
    Arrays.setAll(sides, i -> i % 7 == 0 ? null : x[i] < 0 ? Side.LEFT : Side.RIGHT);
    for (int i = 1; i < x.length; i++) { // expect launch
      Optional<Point> point =
          sides[i] == Side.LEFT ? Optional.of(new Point(x[i], 1)) : Optional.empty();
      out[i] = (point.isPresent() ? point.get().x() : 2) + (sides[i] == sides[i - 1] ? 10 : 0);
    }
  }

  public static void shortArraysOfReferences(double[] x, int[] k, double[] out) {
    for (int i = 0; i < x.length; i++) { // expect launch
      double[][] turn = {{x[i], -1}, {1, x[i]}};
      Point[] corners = new Point[3];
      for (int c = 0; c < corners.length; c++) {
        corners[c] = new Point(turn[c % 2][k[i] % 2], c);
      }
      out[i] = corners[k[i] % 3].x() + corners[1].y();
    }
  }

  public static void aStoreOfTheWrongClass(double[] out) {
    for (int i = 0; i < out.length; i++) { // expect exception
      Object[] points = new Point[1];
      points[0] = i == 90 ? Side.LEFT : new Point(i, i);
      out[i] = i;
    }
  }

  public static String reportsProgress(double[][] rows, double[] out) {
    StringBuilder report = new StringBuilder();
    for (int i = 0; i < out.length; i++) { // expect launch
      for (double value : rows[i % rows.length]) {
        out[i] = out[i] * value + 1;
      }
      if (i % 100 == 3 || i * 7 / out.length != lastReported) {
        lastReported = i * 7 / out.length;
        report.append(i).append(out[Math.max(0, i - 1)]).append(out[i + 1]);
      }
    }
    return report.toString();
  }

  public static String reportsTooOften(double[][] rows, double[] out) {
    StringBuilder report = new StringBuilder();
    for (int i = 0; i < out.length; i++) { // expect call
      for (double value : rows[i % rows.length]) {
        out[i] = out[i] * value + 1;
      }
      if (i % 4 == 0) {
        report.append(out[i]);
      }
    }
    return Integer.toString(report.toString().hashCode());
  }
}
