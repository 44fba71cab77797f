package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.Arrays;
import java.util.List;

/** Prices of European options, which need {@code exp} and {@code log}. */
final class BlackScholes implements TunedWorkload {
  private static final double RATE = 0.03;
  private static final double VOLATILITY = 0.25;

  private final double[] spot;
  private final double[] strike;
  private final double[] years;
  private final double[] call;
  private final double[] put;

  BlackScholes(double scale) {
    int count = Data.length(1 << 23, scale);
    spot = Data.doubles(count, 50, 150, 1);
    strike = Data.doubles(count, 50, 150, 2);
    years = Data.doubles(count, 0.25, 5, 3);
    call = new double[count];
    put = new double[count];
  }

  void run(int from, int to) {
    for (int i = from; i < to; i++) {
      double spread = VOLATILITY * Math.sqrt(years[i]);
      double drift = (RATE + VOLATILITY * VOLATILITY / 2) * years[i];
      double d1 = (Math.log(spot[i] / strike[i]) + drift) / spread;
      double discounted = strike[i] * Math.exp(-RATE * years[i]);
      double price = spot[i] * normal(d1) - discounted * normal(d1 - spread);
      call[i] = price;
      put[i] = price - spot[i] + discounted;
    }
  }

  /** The cumulative normal distribution, by Abramowitz and Stegun's formula 26.2.17. */
  private static double normal(double d) {
    double t = 1 / (1 + 0.2316419 * Math.abs(d));
    double series = 1.781477937 + t * (-1.821255978 + t * 1.330274429);
    series = t * (0.31938153 + t * (-0.356563782 + t * series));
    double tail = 0.3989422804014327 * Math.exp(-0.5 * d * d) * series;
    return d > 0 ? 1 - tail : tail;
  }

  @Override
  public String size() {
    return "" + spot.length;
  }

  @Override
  public void reset() {
    Arrays.fill(call, 0);
    Arrays.fill(put, 0);
  }

  @Override
  public void plain() {
    run(0, spot.length);
  }

  @Override
  public void parallel() {
    Parallel.parts(spot.length, this::run);
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    List<Mirror> in = List.of(gpu.mirror(spot), gpu.mirror(strike), gpu.mirror(years));
    List<Mirror> out = List.of(gpu.mirror(call), gpu.mirror(put));
    Kernel kernel = gpu.kernel("options");
    kernel.with(in.get(0), in.get(1), in.get(2), out.get(0), out.get(1), RATE, VOLATILITY);
    return () -> gpu.stream(in, kernel, out);
  }

  @Override
  public List<Object> results() {
    return List.of(call, put);
  }
}
