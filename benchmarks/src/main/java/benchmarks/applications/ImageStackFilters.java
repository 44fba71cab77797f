package benchmarks.applications;

import benchmarks.workloads.Workload;
import ij.ImagePlus;
import ij.ImageStack;
import ij.plugin.ZProjector;
import ij.plugin.filter.Convolver;
import ij.plugin.filter.GaussianBlur;
import ij.plugin.filter.RankFilters;
import ij.process.FHT;
import ij.process.FloatProcessor;
import ij.process.ImageProcessor;
import java.util.List;
import java.util.SplittableRandom;

/** ImageJ filters, transforms and shrinks each slice of a stack, and then projects the stack. */
final class ImageStackFilters implements Workload {
  private static final int SLICES = 6;
  private static final int TAPS = 9;

  private final int side;
  private List<Object> results = List.of();

  ImageStackFilters(double scale) {
    // The Hartley transform needs a power of two.
    side = Integer.highestOneBit((int) Math.max(32, 2048 * Math.sqrt(scale)));
  }

  @Override
  public String size() {
    return side + "² × " + SLICES;
  }

  @Override
  public void plain() {
    SplittableRandom random = new SplittableRandom(1);
    ImageStack stack = new ImageStack(side * 3 / 4, side * 3 / 4);
    for (int slice = 0; slice < SLICES; slice++) {
      float[] pixels = new float[side * side];
      for (int i = 0; i < pixels.length; i++) {
        pixels[i] = 255 * random.nextFloat();
      }
      stack.addSlice(process(new FloatProcessor(side, side, pixels), stack.getWidth()));
    }
    ImagePlus image = new ImagePlus("stack", stack);
    results =
        List.of(
            stack.getPixels(SLICES),
            ZProjector.run(image, "max").getProcessor().getPixels(),
            ZProjector.run(image, "sd").getProcessor().getPixels());
  }

  @Override
  public List<Object> results() {
    return results;
  }

  private ImageProcessor process(ImageProcessor slice, int smaller) {
    float[] kernel = new float[TAPS * TAPS];
    for (int i = 0; i < kernel.length; i++) {
      kernel[i] = 1 + i % 7;
    }
    new GaussianBlur().blurGaussian(slice, 3, 3, 0.0002);
    new Convolver().convolve(slice, kernel, TAPS, TAPS);
    new RankFilters().rank(slice, 2, RankFilters.MEDIAN);
    FHT spectrum = new FHT(slice);
    spectrum.setShowProgress(false);
    spectrum.transform();
    spectrum.inverseTransform();
    ImageProcessor restored = new FloatProcessor(side, side, (float[]) spectrum.getPixels());
    restored.setInterpolationMethod(ImageProcessor.BICUBIC);
    return restored.resize(smaller, smaller);
  }
}
