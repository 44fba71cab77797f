package programs.shapes;

/** Loops that touch parts of their arrays, with the ints that must go up and come down. */
public final class Moves {
  private Moves() {}

  public static void blockOfACube(int[][][] cube) {
    for (int z = 2; z < 5; z++) { // expect launch, up 60, down 60
      for (int y = 10; y < 14; y++) {
        for (int x = 7; x < 12; x++) {
          cube[z][y][x] += z;
        }
      }
    }
  }

  public static void blockOfAFlatCube(int[] in, int[] out) {
    for (int z = 1; z < 4; z++) { // expect launch, up 60, down 60
      for (int y = 2; y < 6; y++) {
        for (int x = 1; x < 6; x++) {
          out[(z * 8 + y) * 8 + x] = in[(z * 8 + y) * 8 + x + 1];
        }
      }
    }
  }

  public static void haloWithoutCorners(int[][] in, int[][] out) {
    for (int y = 5; y < 15; y++) { // expect launch, up 140, down 100
      for (int x = 5; x < 15; x++) {
        out[y][x] = in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1];
      }
    }
  }

  public static void triangle(int[][] m) {
    for (int i = 0; i < m.length; i++) { // expect launch, up 276, down 276
      for (int j = 0; j < i; j++) {
        m[i][j] = m[j][i];
      }
    }
  }

  public static void diagonal(int[] m, int n) {
    for (int i = 0; i < n; i++) { // expect launch, up 24, down 24
      m[i * n + i]++;
    }
  }

  public static void twoOfThreeChannels(int[] rgb, int[] grey) {
    for (int i = 99; i >= 0; i--) { // expect launch, up 200, down 100
      grey[i] = rgb[3 * i] + rgb[3 * i + 2];
    }
  }

  public static void halves(int[] in, int[] out) {
    for (int i = 0; i < 100; i++) { // expect launch, up 50, down 100
      out[i] = in[i / 2];
    }
  }

  public static void clamped(int[] in, int[] out) {
    for (int i = 0; i < 100; i++) { // expect launch, up 31, down 100
      out[i] = in[Math.max(20, Math.min(i, 50))];
    }
  }

  public static void guardedByTheCounter(int[] in, int[] out) {
    for (int i = 0; i < 100; i++) { // expect launch, up 9, down 9
      if (i % 10 == 0 && i > 0) {
        out[i] = in[i - 1];
      }
    }
  }

  public static void writtenBeforeItIsRead(int[] in, int[] kept, int[] out) {
    for (int i = 0; i < 10; i++) { // expect launch, up 10, down 60
      for (int j = 0; j < 5; j++) {
        kept[5 * i + j] = in[i] + j;
      }
      out[i] = kept[5 * i] * kept[5 * i + 4];
    }
  }

  public static void maskedLookUp(byte[] key, int[] table, int[] out) {
    for (int i = 0; i < 100; i++) { // expect launch, up 41, down 100
      out[i] = table[key[i] & 15];
    }
  }
}
