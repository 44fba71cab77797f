package programs.shapes;

import java.awt.image.BufferedImage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;

/** Fields of many objects, objects that a loop makes, and the JDK's code that only computes. */
public final class ObjectData {
  private static volatile boolean cancelled;

  private ObjectData() {}

  private static class Body {
    double x;
    double speed;
    boolean rests;
    short hits;

    double drag() {
      return x / 2;
    }

    @Override
    public String toString() {
      return x + " " + speed + " " + rests + " " + hits;
    }
  }

  private static final class Sail extends Body {
    float area = 3;

    @Override
    double drag() {
      return area * x;
    }
  }

  private record Complex(double re, double im) {
    Complex plus(Complex other) {
      return new Complex(re + other.re, im + other.im);
    }
  }

  private record Point(String label, double[] at) {}

  private static Body[] bodies(double[] x) {
    Body[] bodies = new Body[x.length];
    Arrays.setAll(bodies, i -> new Body());
    Arrays.setAll(new Object[x.length], i -> bodies[i].x = x[i]);
    return bodies;
  }

  private static Complex[] numbers(double[] x) {
    Complex[] numbers = new Complex[x.length];
    Arrays.setAll(numbers, i -> new Complex(x[i], i));
    return numbers;
  }

  private static int digest(Object[] all) {
    return Arrays.deepToString(all).hashCode();
  }

  public static int fieldsOfAList(double[] x) {
    List<Body> bodies = new ArrayList<>();
    Arrays.asList(bodies(x)).forEach(bodies::add);
    for (Body body : bodies) { // expect launch
      if (body.x > 0) {
        body.rests = true;
        body.hits -= 3;
      }
      body.speed = body.x * 2;
    }
    return digest(bodies.toArray());
  }

  public static int stepsOfAllPairs(double[] x) {
    Body[] bodies = bodies(Arrays.copyOf(x, 70));
    for (int step = 0; step < 3; step++) { // expect launch
      for (Body body : bodies) {
        for (Body other : bodies) {
          body.speed += other == body ? 0 : 1 / (other.x - body.x);
        }
      }
      for (Body body : bodies) {
        body.x += body.speed / 1000;
      }
    }
    return digest(bodies);
  }

  public static int hostChangesFieldsBetweenLaunches(double[] x) {
    Body[] bodies = bodies(x);
    for (int step = 0; step < 4; step++) {
      for (Body body : bodies) { // expect launch
        body.speed += body.x;
      }
      bodies[step].x = Double.parseDouble("1" + step) + bodies[9].speed;
    }
    return digest(bodies);
  }

  public static int oneObjectTwice(double[] x) {
    Body[] bodies = bodies(x);
    bodies[70] = bodies[3];
    for (Body body : bodies) { // expect shared-rows
      body.x += 1;
    }
    return digest(bodies);
  }

  public static int oneObjectUnderASecondName(double[] x) {
    Body[] bodies = bodies(x);
    Body leader = bodies[0];
    for (int i = 1; i < bodies.length; i++) { // expect launch
      bodies[i].x -= leader.x;
    }
    Body middle = bodies[99];
    for (Body body : bodies) {
      body.x -= middle.x;
    }
    return digest(bodies);
  }

  public static void nullAmongThem(double[] x, double[] out) {
    Body[] bodies = bodies(x);
    bodies[70] = null;
    for (int i = 0; i < bodies.length; i++) { // expect exception
      out[i] = bodies[i].x;
    }
  }

  public static void twoClasses(double[] x, double[] out) {
    Body[] bodies = bodies(x);
    bodies[70] = new Sail();
    bodies[70].x = 5;
    for (int i = 0; i < bodies.length; i++) { // expect launch
      out[i] = bodies[i].drag() + (bodies[i] instanceof Sail sail ? sail.area : -1);
    }
  }

  public static void aMethodThatOnlyOneClassHas(double[] x, double[] out) {
    Object[] cells = new Object[x.length];
    Arrays.setAll(cells, i -> i % 3 == 0 ? new Complex(x[i], i) : i % 3 == 1 ? new Sail() : null);
    for (int i = 0; i < cells.length; i++) { // expect launch
      if (cells[i] instanceof Complex number) {
        out[i] = number.re();
      } else if (cells[i] instanceof Body body) {
        out[i] = body.drag();
      }
    }
  }

  public static int aCountInAnArrayBesideAPoll(double[] x, double[] out) {
    int[] reports = {0};
    for (int i = 0; i < x.length && !cancelled; i++) { // expect launch
      out[i] = x[i] + 1;
      if (i % 16 == 0) {
        reports[0] += i;
      }
    }
    return reports[0];
  }

  public static void aReportThatMakesAnEmptyArray(double[] x, double[] out) {
    for (int i = 0; i < x.length; i++) { // expect launch
      for (int j = 0; j < i; j++) {
        out[i] += x[j];
      }
      if (i % 100 == 99) {
        System.out.printf(".");
      }
    }
  }

  public static void castThatFails(double[] x, double[] out) {
    Body[] bodies = bodies(x);
    Arrays.fill(bodies, 0, 70, new Sail());
    for (int i = 0; i < bodies.length; i++) { // expect exception
      out[i] = ((Sail) bodies[i]).area;
    }
  }

  public static void rowsHeldAsObjects(double[][] m) {
    Object[] rows = Arrays.copyOf(m, m.length, Object[].class);
    for (int i = 0; i < rows.length; i++) { // expect launch
      ((double[]) rows[i])[i] += i;
    }
  }

  public static int objectsReplacedInPlace(double[] x) {
    Complex[] z = numbers(x);
    for (int i = 0; i < z.length; i++) { // expect launch
      if (z[i].re() > 0) {
        z[i] = z[i].plus(z[i]);
      }
    }
    return digest(z);
  }

  public static int readsWhatItHasReplaced(double[] x) {
    Complex[] z = numbers(x);
    for (int i = 1; i < z.length; i++) {
      z[i] = z[i].plus(z[i - 1]);
    }
    return digest(z);
  }

  public static String sumThatMayBeAnOldObject(double[] x, int n) {
    Complex[] z = numbers(x);
    Complex[] best = new Complex[n];
    for (int i = 0; i < n; i++) { // expect objects
      Complex one = new Complex(0, 0);
      for (int k = 0; k < 40; k++) {
        one = z[i + k].re() > one.re() ? z[i + k] : one;
      }
      best[i] = one;
    }
    return Arrays.stream(z).filter(one -> one == best[0]).toList().toString();
  }

  public static int objectsWithRaggedRows(double[][] m) {
    Arrays.setAll(m, i -> Arrays.copyOf(m[i], i));
    Point[] points = new Point[m.length];
    for (int i = 0; i < m.length; i++) { // expect launch
      points[i] = new Point("copy", m[i].clone());
    }
    return digest(Arrays.stream(points).map(p -> p.label() + Arrays.toString(p.at())).toArray());
  }

  public static int filledAfterItIsStored(double[] x) {
    Body[] bodies = new Body[x.length];
    for (int i = 0; i < x.length; i++) { // expect launch
      bodies[i] = new Body();
      bodies[i].speed = x[i];
    }
    return digest(bodies);
  }

  public static boolean oneNewRowInManyPlaces(double[][][] cube, int n) {
    for (int i = 0; i < n; i++) { // expect allocation
      double[] row = new double[n];
      for (int j = 0; j < n; j++) {
        cube[i][j] = row;
      }
    }
    return cube[1][1] == cube[1][2];
  }

  public static String addedToLists(double[] x) {
    Complex[] z = numbers(x);
    List<List<Object>> sides = new ArrayList<>(List.of(new ArrayList<>(), new ArrayList<>()));
    List<Object> left = sides.get(0);
    for (int i = 0; i < z.length; i++) { // expect launch
      if (Math.abs(z[i].re()) > 0.48) {
        sides.get(z[i].re() < 0 ? 0 : 1).add(z[i]);
        left.add(i % 2 == 0 ? new Complex(i, 0) : (Object) i);
      }
    }
    return sides.toString();
  }

  public static String addedToAListThatItReads(int n) {
    List<Integer> sizes = new ArrayList<>();
    for (int i = 0; i < n; i++) { // expect dependence
      sizes.add(sizes.size());
    }
    return sizes.toString();
  }

  public static void arrayThatCannotHoldThem(int n) {
    Object[] names = new String[n];
    for (int i = 0; i < n; i++) { // expect exception
      names[i] = new Complex(i, i);
    }
  }

  public static void randomForEachRow(double[][] m) {
    m[0][0] = new Random(1).nextDouble();
    for (int i = 1; i < m.length; i++) { // expect launch
      Random random = new Random(i);
      for (int j = 0; j < m[i].length; j++) {
        m[i][j] = random.nextDouble() + random.nextInt(10);
      }
    }
  }

  public static void bitsAndPixels(int[] a, int n) {
    BitSet bits = BitSet.valueOf(new long[] {0x123456789abcdefL, -77});
    BufferedImage image = new BufferedImage(n, n, BufferedImage.TYPE_INT_ARGB);
    image.setRGB(0, 0, n, n, a, 0, n);
    a[0] = image.getRGB(1, 1);
    for (int y = 0; y < n; y++) { // expect launch
      for (int x = 0; x < n; x++) {
        a[y * n + x] = bits.get(x * y) ? image.getRGB(y, x) : -1;
      }
    }
  }

  public static void untilADeadline(float[] a) {
    long deadline = System.nanoTime() + 3_600_000_000_000L;
    for (int i = 0; i < a.length && System.nanoTime() < deadline; i++) { // expect launch
      a[i] *= i;
    }
  }

  public static boolean timesItsIterations(float[] a) {
    long total = 0;
    for (int i = 0; i < a.length; i++) { // expect call
      long start = System.nanoTime();
      a[i] *= i;
      total += System.nanoTime() - start;
    }
    return total > 0;
  }
}
