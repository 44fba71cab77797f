__kernel void spmv(__global const int *restrict starts, __global const int *restrict columns,
                   __global const float *restrict values, __global const float *restrict x,
                   __global float *restrict y) {
  int row = get_global_id(0), end = starts[row + 1];
  float dot = 0;
  for (int at = starts[row]; at < end; at++) {
    dot += values[at] * x[columns[at]];
  }
  y[row] = dot;
}
