// A group holds the filter and its stretch of the signal, with zeros past either end of it.
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void convolve(__global const double *restrict signal, __constant double *filter,
              __global double *restrict out, int length) {
  __local double stretch[TAPS + 255];
  int lane = get_local_id(0), n = get_global_id(0), first = n - lane - (TAPS - 1);
  for (int i = lane; i < TAPS + 255; i += 256) {
    stretch[i] = first + i >= 0 && first + i < length ? signal[first + i] : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  double sum = 0;
#pragma unroll 16
  for (int k = 0; k < TAPS; k++) {
    sum += stretch[lane + TAPS - 1 - k] * filter[k];
  }
  if (n < length + TAPS - 1) {
    out[n] = sum;
  }
}
