// Copies or clears a range of device memory, in the widest unit that its ends allow.
#ifdef __CUDACC__
#define KERNEL extern "C" __global__
#define GLOBAL
#define FIRST ((offset) blockIdx.x * blockDim.x + threadIdx.x)
#define STEP ((offset) gridDim.x * blockDim.x)
#define WIDE_ZERO make_int4(0, 0, 0, 0)
typedef long long offset;
#else
#define KERNEL __kernel
#define GLOBAL __global
#define FIRST ((offset) get_global_id(0))
#define STEP ((offset) get_global_size(0))
#define WIDE_ZERO ((int4) (0))
typedef long offset;
#endif

#define MOVE(unit, zero)                                                  \
  for (offset i = FIRST; i < bytes / (offset) sizeof(unit); i += STEP) {  \
    unit value = zero;                                                    \
    if (!clear) {                                                         \
      value = ((GLOBAL const unit *) (from + from_at))[i];                \
    }                                                                     \
    ((GLOBAL unit *) (to + to_at))[i] = value;                            \
  }

KERNEL void move(GLOBAL const char *from, offset from_at, GLOBAL char *to, offset to_at,
                 offset bytes, int clear) {
  offset ends = from_at | to_at | bytes;
  if (ends % 16 == 0) {
    MOVE(int4, WIDE_ZERO)
  } else if (ends % 4 == 0) {
    MOVE(int, 0)
  } else {
    MOVE(char, 0)
  }
}
