// A group of 16 x 16 threads makes a tile of c, and each thread EACH x EACH elements of it, in
// blocks of 4 x 4 that lie 64 apart. The next slab of a and b is loaded while this one is used.
#define TILE (16 * EACH)
#define SLAB 16
#define BLOCKS (EACH / 4)
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define T4 JOIN(T, 4)
#ifdef SCALED
#define SCALARS , T alpha, T beta
#else
#define SCALARS
#define alpha 1
#endif

__kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void product(__global const T4 *restrict a, __global const T4 *restrict b, __global T4 *restrict c,
             int side SCALARS) {
  __local T4 as[SLAB][TILE / 4 + 1];
  __local T4 bs[SLAB][TILE / 4];
  int x = get_local_id(0), y = get_local_id(1), thread = 16 * y + x;
  int top = get_group_id(1) * TILE, left = get_group_id(0) * TILE / 4, pitch = side / 4;

  T4 sums[EACH][BLOCKS];
#pragma unroll
  for (int r = 0; r < EACH; r++) {
#pragma unroll
    for (int q = 0; q < BLOCKS; q++) {
#ifdef SCALED
      sums[r][q] = c[(top + r / 4 * 64 + 4 * y + r % 4) * pitch + left + 16 * q + x] * beta;
#else
      sums[r][q] = 0;
#endif
    }
  }

  __global const T4 *a_at = a + (top + thread / 4) * pitch + thread % 4;
  __global const T4 *b_at = b + y * pitch + left + x;
  T4 next_a[BLOCKS], next_b[BLOCKS];
#pragma unroll
  for (int q = 0; q < BLOCKS; q++) {
    next_a[q] = a_at[64 * q * pitch];
    next_b[q] = b_at[16 * q];
  }
  for (int slab = SLAB; slab <= side; slab += SLAB) {
#pragma unroll
    for (int q = 0; q < BLOCKS; q++) {
      T4 scaled = alpha * next_a[q];
      int k = thread % 4 * 4, row = 64 * q + thread / 4;
      ((__local T *) as[k])[row] = scaled.x;
      ((__local T *) as[k + 1])[row] = scaled.y;
      ((__local T *) as[k + 2])[row] = scaled.z;
      ((__local T *) as[k + 3])[row] = scaled.w;
      bs[y][16 * q + x] = next_b[q];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int ahead = min(slab, side - SLAB);
#pragma unroll
    for (int q = 0; q < BLOCKS; q++) {
      next_a[q] = a_at[64 * q * pitch + ahead / 4];
      next_b[q] = b_at[ahead * pitch + 16 * q];
    }
#pragma unroll
    for (int k = 0; k < SLAB; k++) {
#pragma unroll
      for (int p = 0; p < BLOCKS; p++) {
        T4 column = as[k][16 * p + y];
#pragma unroll
        for (int q = 0; q < BLOCKS; q++) {
          T4 row = bs[k][16 * q + x];
          sums[4 * p][q] += column.x * row;
          sums[4 * p + 1][q] += column.y * row;
          sums[4 * p + 2][q] += column.z * row;
          sums[4 * p + 3][q] += column.w * row;
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int r = 0; r < EACH; r++) {
#pragma unroll
    for (int q = 0; q < BLOCKS; q++) {
      c[(top + r / 4 * 64 + 4 * y + r % 4) * pitch + left + 16 * q + x] = sums[r][q];
    }
  }
}
