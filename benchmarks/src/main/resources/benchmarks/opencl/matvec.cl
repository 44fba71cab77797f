// A row's sum must keep its order, so one thread adds it. All 128 threads of the group load and
// multiply for its 16 rows, along the rows, one slab ahead of the adding.
__kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void matvec(__global const float4 *restrict weights, __global const float4 *restrict in,
            __global float *restrict out, int side) {
  __local float4 products[16][33];
  int thread = get_local_id(0), lane = thread % 32, first = thread / 32 * 4, pitch = side / 4;
  __global const float4 *rows = weights + (get_group_id(0) * 16 + first) * pitch + lane;
  float4 next[4];
#pragma unroll
  for (int r = 0; r < 4; r++) {
    next[r] = rows[r * pitch];
  }
  float sum = 0;
  for (int slab = 0; slab < pitch; slab += 32) {
    float4 factor = in[slab + lane];
    int ahead = min(slab + 32, pitch - 32);
#pragma unroll
    for (int r = 0; r < 4; r++) {
      products[first + r][lane] = next[r] * factor;
      next[r] = rows[r * pitch + ahead];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < 16) {
#pragma unroll
      for (int k = 0; k < 32; k++) {
        float4 p = products[thread][k];
        sum = sum + p.x + p.y + p.z + p.w;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (thread < 16) {
    out[get_group_id(0) * 16 + thread] = sum;
  }
}
