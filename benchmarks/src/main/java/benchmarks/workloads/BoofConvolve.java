package benchmarks.workloads;

import boofcv.alg.filter.convolve.ConvolveImageNoBorder;
import boofcv.concurrency.BoofConcurrency;
import boofcv.struct.convolve.Kernel2D_F32;
import boofcv.struct.image.GrayF32;
import java.util.List;

/**
 * A 13 by 13 filter by BoofCV, whose own threads are a contender of their own. Its output has a
 * border.
 */
final class BoofConvolve extends Convolution {
  private final Kernel2D_F32 kernel = new Kernel2D_F32(taps, filter);
  private final GrayF32 in = new GrayF32(side + taps - 1, side + taps - 1);
  private final GrayF32 out = in.createSameShape();
  private boolean byTheLibrary;

  BoofConvolve(double scale) {
    super(scale, 13);
    in.setData(image);
    BoofConcurrency.USE_CONCURRENT = false;
  }

  @Override
  public void plain() {
    ConvolveImageNoBorder.convolve(kernel, in, out);
    byTheLibrary = true;
  }

  @Override
  public void onLibraryThreads() {
    BoofConcurrency.USE_CONCURRENT = true;
    plain();
    BoofConcurrency.USE_CONCURRENT = false;
  }

  @Override
  public List<Object> results() {
    for (int y = 0; byTheLibrary && y < side; y++) {
      System.arraycopy(out.data, out.getIndex(taps / 2, y + taps / 2), result, y * side, side);
    }
    return super.results();
  }
}
