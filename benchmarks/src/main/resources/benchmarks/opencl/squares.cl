// Each group leaves one partial sum for the host.
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void squares(__global const int4 *values, int quads, __global long *partial) {
  __local long sums[256];
  int lane = get_local_id(0);
  long sum = 0;
  for (int i = get_global_id(0); i < quads; i += get_global_size(0)) {
    long4 v = convert_long4(values[i]);
    v *= v;
    sum += v.x + v.y + v.z + v.w;
  }
  sums[lane] = sum;
  for (int reach = 128; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach) {
      sums[lane] += sums[lane + reach];
    }
  }
  if (lane == 0) {
    partial[get_group_id(0)] = sums[0];
  }
}
