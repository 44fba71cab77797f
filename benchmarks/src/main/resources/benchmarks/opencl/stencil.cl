// Each thread climbs through DEPTH planes, and keeps its column's values in registers.
#define PLANE (SIDE * SIDE)

__kernel void stencil(__global const float *restrict in, __global float *restrict out) {
  int x = get_global_id(0), y = get_global_id(1) % SIDE, z = get_global_id(1) / SIDE * DEPTH + 1;
  if (x < 1 || x >= SIDE - 1 || y < 1 || y >= SIDE - 1 || z >= SIDE - 1) {
    return;
  }
  int at = z * PLANE + y * SIDE + x;
  float below = in[at - PLANE], here = in[at];
#pragma unroll
  for (int step = 0; step < DEPTH; step++, at += PLANE) {
    if (z + step < SIDE - 1) {
      float above = in[at + PLANE];
      float around = in[at - 1] + in[at + 1] + in[at - SIDE] + in[at + SIDE];
      out[at] = 0.4f * here + 0.1f * (around + below + above);
      below = here;
      here = above;
    }
  }
}
