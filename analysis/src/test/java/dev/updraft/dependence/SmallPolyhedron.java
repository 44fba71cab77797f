package dev.updraft.dependence;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;

/** A random polyhedron small enough to list its points. */
public record SmallPolyhedron(Polyhedron polyhedron, List<long[]> points, Linear form) {
  /** A box of up to four variables, cut by planes with coefficients up to {@code largest}. */
  public static SmallPolyhedron random(long seed, int largest) {
    Random random = new Random(seed);
    int width = 1 + random.nextInt(4);
    Polyhedron polyhedron = Polyhedron.ALL;
    List<long[]> points = List.of(new long[width]);
    for (int v = 0; v < width; v++) {
      int least = random.nextInt(-5, 4);
      int most = least + random.nextInt(width < 3 ? 20 : 7);
      polyhedron = polyhedron.between(least, Linear.variable(v), most);
      List<long[]> extended = new ArrayList<>();
      for (long[] point : points) {
        for (int value = least; value <= most; value++) {
          extended.add(point.clone());
          extended.get(extended.size() - 1)[v] = value;
        }
      }
      points = extended;
    }
    List<long[]> all = List.copyOf(points);
    for (int cuts = random.nextInt(4); cuts > 0; cuts--) {
      Linear plane = form(random, width, largest);
      long[] near = all.get(random.nextInt(all.size()));
      Linear cut = plane.minus(value(plane, near)).plus(random.nextInt(-2, 3));
      long room = random.nextInt(3) == 0 ? random.nextInt(largest + 1) : 1L << 50;
      if (random.nextInt(5) == 0) {
        polyhedron = polyhedron.zero(cut);
        points.removeIf(point -> value(cut, point) != 0);
      } else {
        polyhedron = polyhedron.between(0, cut, room);
        points.removeIf(point -> value(cut, point) < 0 || value(cut, point) > room);
      }
    }
    return new SmallPolyhedron(polyhedron, points, form(random, width, largest));
  }

  public TreeSet<Long> values() {
    TreeSet<Long> values = new TreeSet<>();
    points.forEach(point -> values.add(value(form, point)));
    return values;
  }

  private static Linear form(Random random, int width, int largest) {
    Linear form = Linear.constant(random.nextInt(-10, 60));
    for (int v = 0; v < width; v++) {
      int bound = random.nextBoolean() ? 1 : largest;
      form = form.plus(Linear.variable(v).times(random.nextLong(-bound, bound + 1L)));
    }
    return form;
  }

  private static long value(Linear form, long[] point) {
    long value = form.constant();
    for (int v = 0; v < point.length; v++) {
      value += form.coefficient(v) * point[v];
    }
    return value;
  }
}
