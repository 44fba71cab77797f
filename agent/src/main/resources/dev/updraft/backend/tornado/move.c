// Copies or clears a range of device memory, in the widest unit that its ends allow.
typedef long long offset;
#define FIRST ((offset) blockIdx.x * blockDim.x + threadIdx.x)
#define STEP ((offset) gridDim.x * blockDim.x)

#define MOVE(unit, zero)                                                  \
  for (offset i = FIRST; i < bytes / (offset) sizeof(unit); i += STEP) {  \
    unit value = zero;                                                    \
    if (!clear) {                                                         \
      value = ((const unit *) (from + from_at))[i];                       \
    }                                                                     \
    ((unit *) (to + to_at))[i] = value;                                   \
  }

extern "C" __global__ void move(const char *from, offset from_at, char *to, offset to_at,
                                offset bytes, int clear) {
  offset ends = from_at | to_at | bytes;
  if (ends % 16 == 0) {
    MOVE(int4, make_int4(0, 0, 0, 0))
  } else if (ends % 4 == 0) {
    MOVE(int, 0)
  } else {
    MOVE(char, 0)
  }
}
