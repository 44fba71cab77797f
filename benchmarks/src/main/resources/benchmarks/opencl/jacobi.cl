// One sweep. Each thread makes four neighbouring elements.
__kernel void jacobi(__global const float4 *restrict in, __global float4 *restrict out, int side) {
  int x = get_global_id(0), y = get_global_id(1), pitch = side / 4, at = y * pitch + x;
  float4 centre = in[at];
  float4 result = centre;
  if (y > 0 && y < side - 1) {
    __global const float *flat = (__global const float *) in;
    float4 west = (float4) (flat[4 * at - 1], centre.xyz);
    float4 east = (float4) (centre.yzw, flat[4 * at + 4]);
    result = (centre + west + east + in[at - pitch] + in[at + pitch]) * 0.2f;
    result.x = x == 0 ? centre.x : result.x;
    result.w = x == pitch - 1 ? centre.w : result.w;
  }
  out[at] = result;
}
