static double normal(double d) {
  double t = 1 / (1 + 0.2316419 * fabs(d));
  double series = 1.781477937 + t * (-1.821255978 + t * 1.330274429);
  series = t * (0.31938153 + t * (-0.356563782 + t * series));
  double tail = 0.3989422804014327 * exp(-0.5 * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

__kernel void options(__global const double *spot, __global const double *strike,
                      __global const double *years, __global double *call, __global double *put,
                      double rate, double volatility) {
  int i = get_global_id(0);
  double s = spot[i], k = strike[i], t = years[i];
  double spread = volatility * sqrt(t);
  double d1 = (log(s / k) + (rate + volatility * volatility / 2) * t) / spread;
  double discounted = k * exp(-rate * t);
  double price = s * normal(d1) - discounted * normal(d1 - spread);
  call[i] = price;
  put[i] = price - s + discounted;
}
