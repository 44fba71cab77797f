package examples;

import java.util.SplittableRandom;

/** Sobel's edge filter on a grey image. The border is not written, so it does not come down. */
public final class ImageFilter {
  private ImageFilter() {}

  static void edges(byte[] image, byte[] out, int width, int height) {
    for (int y = 1; y < height - 1; y++) {
      for (int x = 1; x < width - 1; x++) {
        int at = y * width + x;
        int across = weigh(image, at + 1, width) - weigh(image, at - 1, width);
        int down = weigh(image, at + width, 1) - weigh(image, at - width, 1);
        out[at] = (byte) Math.min(255, (int) Math.sqrt(across * across + down * down));
      }
    }
  }

  /** A pixel and its two neighbours in one direction, weighted 1, 2, 1. */
  private static int weigh(byte[] image, int at, int step) {
    return (image[at - step] & 0xff) + 2 * (image[at] & 0xff) + (image[at + step] & 0xff);
  }

  public static void main(String[] arguments) {
    int side = Runs.size(arguments, 4096);
    byte[] image = new byte[side * side];
    new SplittableRandom(1).nextBytes(image);
    byte[] out = new byte[image.length];
    Runs.time(() -> edges(image, out, side, side));
    Runs.printChecksum((Object) out);
  }
}
