// Each thread makes four elements of a column, so that it uses most pixels several times.
__kernel void blur(__global const float *restrict in, __constant float *filter,
                   __global float *restrict out, int side) {
  int x = get_global_id(0), top = 4 * get_global_id(1), stride = side + TAPS - 1;
  float sums[4] = {0, 0, 0, 0};
#pragma unroll
  for (int row = 0; row < TAPS + 3; row++) {
#pragma unroll
    for (int u = 0; u < TAPS; u++) {
      float pixel = in[(top + row) * stride + x + u];
#pragma unroll
      for (int r = 0; r < 4; r++) {
        if (row >= r && row - r < TAPS) {
          sums[r] += pixel * filter[(row - r) * TAPS + u];
        }
      }
    }
  }
#pragma unroll
  for (int r = 0; r < 4; r++) {
    out[(top + r) * side + x] = sums[r];
  }
}
