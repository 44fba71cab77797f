// The point is in registers, and the centres are in local memory.
#define QUADS (DIMENSIONS / 4)

__kernel void kmeans(__global const float4 *restrict points, __global const float4 *restrict centres,
                     __global int *restrict nearest) {
  __local float4 near[CENTRES * QUADS];
  for (int i = get_local_id(0); i < CENTRES * QUADS; i += get_local_size(0)) {
    near[i] = centres[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float4 point[QUADS];
#pragma unroll
  for (int q = 0; q < QUADS; q++) {
    point[q] = points[get_global_id(0) * QUADS + q];
  }
  int best = 0;
  float least = INFINITY;
  for (int centre = 0; centre < CENTRES; centre++) {
    float distance = 0;
#pragma unroll
    for (int q = 0; q < QUADS; q++) {
      float4 gap = point[q] - near[centre * QUADS + q];
      gap *= gap;
      distance = distance + gap.x + gap.y + gap.z + gap.w;
    }
    best = distance < least ? centre : best;
    least = fmin(distance, least);
  }
  nearest[get_global_id(0)] = best;
}
