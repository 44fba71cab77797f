package programs.shapes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * References that inner loops replace, and the tables and sorts that an iteration has for itself.
 */
public final class Replacements {
  private Replacements() {}

  private interface Shape {
    double distance(double x);
  }

  private record Ball(double centre) implements Shape {
    @Override
    public double distance(double x) {
      return Math.abs(x - centre);
    }
  }

  private record Wall(double left) implements Shape {
    @Override
    public double distance(double x) {
      return left - x;
    }
  }

  private record Span(double from, double to) {}

  private static final class Hit {
    double distance;
    Shape shape;
    Span span;

    @Override
    public String toString() {
      return distance + " " + shape + " " + span;
    }
  }

  private static List<Shape> shapes(double[] x) {
    List<Shape> shapes = new ArrayList<>();
    Arrays.stream(x, 0, 50).forEach(at -> shapes.add(at < 0.3 ? new Ball(at) : new Wall(at)));
    return shapes;
  }

  private static Hit hit(Shape shape, double x) {
    double distance = shape.distance(x);
    if (distance < 0 || distance > 0.01) {
      return null;
    }
    Hit hit = new Hit();
    hit.distance = distance;
    hit.shape = shape;
    hit.span = new Span(x, x + distance);
    return hit;
  }

  public static void nearestObject(double[] x, double[] out) {
    List<Shape> shapes = shapes(x);
    for (int i = 0; i < x.length; i++) { // expect launch
      Shape nearest = null;
      double least = 0.01;
      for (Shape shape : shapes) {
        if (shape.distance(x[i]) < least) {
          least = shape.distance(x[i]);
          nearest = shape;
        }
      }
      out[i] = nearest == null ? -1 : nearest.distance(1);
    }
  }

  public static void nearestFromTheFirst(double[] x, double[] out) {
    Shape[] shapes = shapes(x).toArray(Shape[]::new);
    for (int i = 0; i < x.length; i++) { // expect launch
      Shape nearest = shapes[0];
      for (Shape shape : shapes) {
        nearest = shape.distance(x[i]) < nearest.distance(x[i]) ? shape : nearest;
      }
      out[i] = nearest.distance(1);
    }
  }

  public static void nearestRow(double[] x, double[][] rows, double[] out) {
    for (int i = 0; i < x.length; i++) { // expect launch
      double[] nearest = null;
      for (int k = 0; k < rows.length; k++) {
        if (k == 0 || Math.abs(rows[k][0] - x[i]) < Math.abs(nearest[0] - x[i])) {
          nearest = rows[k];
        }
      }
      out[i] = nearest[1];
    }
  }

  public static void nothingIsNear(double[] x, double[][] rows, double[] out) {
    for (int i = 0; i < x.length; i++) { // expect exception
      double[] near = null;
      for (double[] row : rows) {
        near = Math.abs(row[0] - x[i]) < 0.05 && i != 99 ? row : near;
      }
      out[i] = near[1];
    }
  }

  public static void closestHit(double[] x, double[] out) {
    List<Shape> shapes = shapes(x);
    for (int i = 0; i < x.length; i++) { // expect launch
      Hit closest = null;
      for (Shape shape : shapes) {
        Hit hit = hit(shape, x[i]);
        if (hit != null && (closest == null || hit.distance < closest.distance)) {
          closest = hit;
        }
      }
      out[i] = closest == null ? -1 : closest.shape.distance(closest.span.to());
    }
  }

  public static void recordOfTheHit(double[] x, double[] out) {
    List<Shape> shapes = shapes(x);
    for (int i = 0; i < x.length; i++) { // expect launch
      Hit record = new Hit();
      for (Shape shape : shapes) {
        if (shape.distance(x[i]) > record.distance) {
          record.distance = shape.distance(x[i]);
          record.shape = shape;
        }
      }
      out[i] = record.shape == null ? -1 : record.shape.distance(2);
    }
  }

  public static void changesAReplacedObject(double[] x, double[] out) {
    for (int i = 0; i < x.length; i++) { // expect carried-value
      Hit first = new Hit();
      Hit second = first;
      for (int k = 0; k < i % 40; k++) {
        first = new Hit();
        second = first;
      }
      first.distance = x[i];
      out[i] = second.distance;
    }
  }

  public static String storesOneObjectTwice(double[] x) {
    Span[][] spans = new Span[x.length][40];
    for (int i = 0; i < x.length; i++) { // expect allocation
      Span span = new Span(0, 0);
      for (int k = 0; k < 40; k++) {
        spans[i][k] = span;
        span = k % 2 == 0 ? span : new Span(x[i], k);
      }
    }
    return (spans[1][2] == spans[1][3]) + " " + Arrays.deepHashCode(spans);
  }

  public static void rowsInTurn(int[][] words, int[] out, int n) {
    for (int i = 0; i < n * n; i++) { // expect launch
      int[] first = words[i / n];
      int[] second = words[i % n];
      int[] last = new int[n + 1];
      int[] next = new int[n + 1];
      for (int a = 0; a < first[0]; a++) {
        for (int b = 0; b < n; b++) {
          next[b + 1] = first[a] == second[b] ? last[b] + 1 : Math.max(last[b + 1], next[b]);
        }
        int[] old = last;
        last = next;
        next = old;
      }
      out[i] = last[n] * 100 + next[n];
    }
  }

  public static void threeRowsInTurn(double[] x, double[] out) {
    for (int i = 0; i < x.length; i++) { // expect launch
      double[] past = new double[2000];
      double[] now = new double[2000];
      double[] next = new double[2000];
      now[5] = x[i];
      for (int t = 0; t < i % 7; t++) {
        for (int k = 1; k < 1999; k++) {
          next[k] = now[k - 1] + now[k + 1] - past[k];
        }
        double[] old = past;
        past = now;
        now = next;
        next = old;
      }
      out[i] = past[4] + 2 * now[5] + 3 * next[6];
    }
  }

  public static void freshArrays(double[][] states, double[][] ends) {
    for (int i = 0; i < states.length; i++) { // expect launch
      double[] state = states[i];
      double[] earlier = state;
      for (int t = 0; t < i; t++) {
        double[] next = new double[state.length];
        for (int k = 0; k < next.length; k++) {
          next[k] = state[(k + 1) % next.length] - earlier[k] / 2;
        }
        earlier = state;
        state = next;
      }
      System.arraycopy(state, 0, ends[i], 0, state.length);
    }
  }

  public static void aFreshArrayGrows(double[] out) {
    for (int i = 0; i < out.length; i++) { // expect carried-value
      double[] row = {i};
      for (int t = 0; t < 40; t++) {
        double[] longer = new double[Math.min(9, row.length + 1)];
        longer[0] = row[0] + row.length;
        row = longer;
      }
      out[i] = row[0];
    }
  }

  public static void tableOfStrings(int[] seeds, int[] out) {
    String[] words = new String[seeds.length];
    Arrays.setAll(words, i -> Integer.toString(seeds[i] * i * i, 3) + (i % 9 == 0 ? "\u0394" : ""));
    for (int i = 1; i < words.length; i++) { // expect launch
      out[i] = distance(words[i - 1], words[i]);
    }
  }

  private static int distance(String first, String second) {
    int[][] table = new int[first.length() + 1][second.length() + 1];
    for (int a = 0; a < table.length; a++) {
      for (int b = 0; b < table[a].length; b++) {
        if (a == 0 || b == 0) {
          table[a][b] = a + b;
        } else {
          int change = first.charAt(a - 1) == second.charAt(b - 1) ? 0 : 1;
          table[a][b] =
              Math.min(
                  table[a - 1][b - 1] + change, Math.min(table[a - 1][b], table[a][b - 1]) + 1);
        }
      }
    }
    return table[first.length()][second.length()];
  }

  public static void aSubscriptRunsIntoTheNextRow(int[] x, int[] out) {
    for (int i = 0; i < x.length; i++) { // expect exception
      int[][][] cube = new int[2][3][4];
      cube[0][i % 3][i == 300 ? 4 : 1] = x[i];
      out[i] = cube[0][1][1];
    }
  }

  public static void medians(int[] x, byte[] y, int[] out) {
    for (int i = 0; i < x.length - 9; i++) { // expect launch
      int[] window = Arrays.copyOfRange(x, i, i + 9);
      byte[] small = {y[i], y[i + 1], y[i + 2], y[i + 3]};
      Arrays.sort(window);
      Arrays.sort(small, 1, 4);
      out[i] = window[4] + small[0] + 3 * small[2];
    }
  }

  public static void shortSorts(double[] x, long[] y, double[] out) {
    x[7] = Double.NaN;
    x[9] = 0.0;
    x[10] = -0.0;
    for (int i = 0; i < x.length - 32; i++) { // expect launch
      double[] window = Arrays.copyOfRange(x, i, i + 25);
      long[] widest = Arrays.copyOfRange(y, i, i + 32);
      Arrays.sort(window);
      Arrays.sort(widest);
      out[i] = widest[i % 32];
      for (double value : window) {
        out[i] = out[i] * 31 % 1e9 + (Double.isNaN(value) ? 5 : value + Math.copySign(1, value));
      }
    }
  }

  public static void sortedRows(double[] x, int n) {
    double[][] rows = new double[n][];
    double[] odd = {Double.NaN, 0.0, -0.0, Double.NEGATIVE_INFINITY, 0.0, -0.0};
    Arrays.setAll(rows, i -> Arrays.copyOf(x, 20 * i));
    for (int i = 1; i < n; i++) { // expect launch
      System.arraycopy(odd, 0, rows[i], i, odd.length);
      Arrays.sort(rows[i]);
    }
    x[0] = Arrays.deepHashCode(rows);
  }
}
