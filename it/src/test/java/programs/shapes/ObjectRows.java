package programs.shapes;

import java.util.Arrays;

/** Arrays behind the fields of an array's objects, and rows whose flat index passes 2^31. */
public final class ObjectRows {
  private ObjectRows() {}

  private interface Vector {
    double at(int j);
  }

  private static final class Row implements Vector {
    double[] data;
    double[] other;
    Row next;
    double weight = 2;

    Row(double[] data) {
      this.data = data;
    }

    @Override
    public double at(int j) {
      return data[j];
    }
  }

  private record Plane(boolean[][] lines) {}

  private static Row[] wrap(double[][] m) {
    Row[] rows = new Row[m.length];
    Arrays.setAll(rows, i -> new Row(m[i]));
    return rows;
  }

  public static void readAndWritten(double[][] in, double[][] out, int n) {
    Row[] from = wrap(in);
    Row[] to = wrap(out);
    for (int i = 0; i < n; i++) { // expect launch
      for (int j = 0; j < n; j++) {
        to[i].data[j] += from[i].data[n - 1 - j];
      }
    }
  }

  public static void twoFieldsOfOneObject(double[][] a, double[][] b) {
    Row[] rows = wrap(a);
    Arrays.setAll(b, i -> rows[i].other = Arrays.copyOf(b[i], 2 * b.length));
    for (Row row : rows) { // expect launch
      for (int j = 0; j < row.data.length; j++) {
        row.other[2 * j] = row.data[j];
      }
    }
  }

  public static void raggedAndMissing(double[][] m) {
    Arrays.setAll(m, i -> i == 5 ? null : Arrays.copyOf(m[i], i));
    Row[] rows = wrap(m);
    rows[3] = null;
    for (Row row : rows) { // expect launch
      if (row != null && row.data != null) {
        for (int j = 0; j < row.data.length; j++) {
          row.data[j] *= j;
        }
      }
    }
  }

  public static void nullObject(double[][] m, int[] out) {
    Row[] rows = wrap(m);
    rows[7] = null;
    for (int i = 0; i < rows.length; i++) { // expect exception
      out[i] = rows[i].data == null ? -1 : -2;
    }
  }

  public static void nullArray(double[][] m) {
    Row[] rows = wrap(m);
    rows[7].data = null;
    for (int i = 0; i < rows.length; i++) { // expect exception
      rows[i].data[0] = i;
    }
  }

  public static void objectTwice(double[][] m) {
    Row[] rows = wrap(m);
    rows[4] = rows[5];
    for (int i = 0; i < rows.length; i++) { // expect shared-rows
      rows[i].data[0] += i;
    }
  }

  public static void arrayInTwoFields(double[][] a, double[][] b) {
    Row[] rows = wrap(a);
    Arrays.setAll(b, i -> rows[i].other = i == 9 ? a[2] : b[i]);
    for (int i = 0; i < rows.length; i++) { // expect shared-rows
      rows[i].data[0] = rows[i].other[0] + 1;
    }
  }

  public static void sharedButOnlyRead(double[][] m, double[] out) {
    Row[] rows = wrap(m);
    Arrays.setAll(m, i -> (rows[i].next = rows[i / 2]).data);
    for (int i = 0; i < rows.length; i++) { // expect launch
      out[i] = rows[i].next.data[i] - rows[i].data[0];
    }
  }

  public static void pivotRow(double[][] m) {
    Row[] rows = wrap(m);
    double[] pivot = rows[0].data;
    for (int i = 1; i < rows.length; i++) { // expect launch
      for (int j = 0; j < pivot.length; j++) {
        rows[i].data[j] -= pivot[j];
      }
    }
  }

  public static void previousRow(double[][] m) {
    Row[] rows = wrap(m);
    for (int i = 1; i < rows.length; i++) { // expect dependence
      rows[i].data[0] += rows[i - 1].data[0];
    }
  }

  public static void accessorOfOneClass(double[][] m, double[] out) {
    Vector[] rows = Arrays.copyOf(wrap(m), m.length, Vector[].class);
    for (int i = 0; i < rows.length; i++) { // expect launch
      out[i] = rows[i].at(i);
    }
  }

  public static void accessorOfTwoClasses(double[][] m, double[] out) {
    Vector[] rows = Arrays.copyOf(wrap(m), m.length, Vector[].class);
    rows[6] = j -> j;
    for (int i = 0; i < rows.length; i++) { // expect launch
      out[i] = rows[i].at(i);
    }
  }

  public static void nullReceiverThatTheCalleeIgnores(double[] out, int n) {
    Vector[] rows = new Vector[n];
    Arrays.fill(rows, 0, n - 1, (Vector) j -> j);
    for (int i = 0; i < n; i++) { // expect exception
      out[i] = rows[i].at(i);
    }
  }

  public static void primitiveField(double[][] m, double[] out) {
    Row[] rows = wrap(m);
    for (int i = 0; i < rows.length; i++) { // expect launch
      out[i] = rows[i].weight;
    }
  }

  public static void matrixBehindAField(boolean[][][] cube, int n) {
    Plane[] planes = new Plane[n];
    Arrays.setAll(planes, z -> new Plane(cube[z]));
    for (int z = 0; z < n; z++) { // expect launch
      for (int y = 0; y < n; y++) {
        planes[z].lines()[y][z] ^= true;
      }
    }
  }

  /** The inner loop over the objects is too long to unroll. */
  public static void product(double[][] a, double[] out) {
    double[][] tall = new double[2 * a.length][];
    Arrays.setAll(tall, k -> a[k / 2].clone());
    Row[] rows = wrap(tall);
    for (int j = 0; j < a.length; j++) { // expect launch
      for (Row row : rows) {
        out[j] += row.data[j];
      }
    }
  }

  /** The host reads, writes and replaces the arrays while they are on the device. */
  public static double hostStepsBetweenLaunches(double[][] m, int n) {
    Row[] rows = wrap(m);
    double seen = 0;
    for (int step = 0; step < 6; step++) {
      for (int i = 0; i < n; i++) { // expect launch
        for (int j = 0; j < n; j++) {
          rows[i].data[j] = rows[i].data[j] / 2 + i;
        }
      }
      seen = seen * 3 + rows[step].data[1] + m[step + 1][2];
      rows[step + 2].data[3] = seen;
      double[] swapped = rows[step].data;
      rows[step].data = rows[n - 1].data;
      rows[n - 1].data = step == 3 ? swapped.clone() : swapped;
    }
    return seen + rows[n - 1].at(0);
  }

  /** One long row pads all others, so the last rows have flat indices beyond 2^32. */
  public static int beyondTheRangeOfAnInt(byte[] in, int n) {
    byte[][] m = new byte[4100][n];
    m[0] = new byte[1 << 20];
    for (int i = 4094; i < m.length; i++) { // expect launch
      for (int j = 0; j < m[i].length; j++) {
        m[i][j] += (byte) (in[j] + i);
      }
    }
    return Arrays.deepHashCode(m);
  }
}
