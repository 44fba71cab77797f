// A group shares WIDTH bodies at a time through local memory.
__kernel __attribute__((reqd_work_group_size(WIDTH, 1, 1)))
void nbody(__global const float *x, __global const float *y, __global const float *z,
           __global const float *mass, __global float *pull, float softening) {
  __local float4 others[WIDTH];
  int body = get_global_id(0), lane = get_local_id(0), count = get_global_size(0);
  float3 own = (float3) (x[body], y[body], z[body]);
  float3 sum = 0;
  for (int first = 0; first < count; first += WIDTH) {
    int at = first + lane;
    others[lane] = (float4) (x[at], y[at], z[at], mass[at]);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
    for (int k = 0; k < WIDTH; k++) {
      float4 other = others[k];
      float3 d = other.xyz - own;
      float nearness = 1 / sqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
      sum += other.w * nearness * nearness * nearness * d;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  vstore3(sum, body, pull);
}
