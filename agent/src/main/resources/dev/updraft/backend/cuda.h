typedef signed char jbyte;
typedef unsigned short jchar;
typedef short jshort;
typedef int jint;
typedef unsigned int juint;
typedef long long jlong;
typedef unsigned long long julong;
typedef float jfloat;
typedef double jdouble;
#define KERNEL extern "C" __global__
#define GLOBAL
#define GROUPS_OF(size) __launch_bounds__(size)
#define SHARED __shared__ __align__(16)
#define TABLE static __device__ const
#define RESTRICT __restrict__
#define FUNCTION static __device__ inline
#define OUTLINED static __device__ __noinline__
#define BARRIER() __syncthreads()
#define IN_ORDER
#define GROUP_X ((jint) blockIdx.x)
#define GROUP_Y ((jint) blockIdx.y)
#define GROUP_Z ((jint) blockIdx.z)
#define GROUPS_X ((jint) gridDim.x)
#define GROUPS_Y ((jint) gridDim.y)
#define GROUPS_Z ((jint) gridDim.z)
#define LOCAL_X ((jint) threadIdx.x)
#define LOCAL_Y ((jint) threadIdx.y)
#define WIDTH ((jint) blockDim.x)
#define HEIGHT ((jint) blockDim.y)
#define ATOMIC_ADD_INT(address, value) atomicAdd(address, value)
#define ATOMIC_ADD_LONG(address, value) atomicAdd((julong *) (address), (julong) (value))
#define BITS_OF_float(x) __float_as_int(x)
#define BITS_OF_double(x) __double_as_longlong(x)
#define FROM_int(x) __int_as_float(x)
#define FROM_long(x) __longlong_as_double(x)
#define BIT_COUNT_int(x) __popc(x)
#define BIT_COUNT_long(x) __popcll(x)
#define LEADING_ZEROS_int(x) __clz(x)
#define LEADING_ZEROS_long(x) __clzll(x)
#define MULTIPLY_HIGH(a, b) __mul64hi(a, b)
#define ROUNDED_float(name, sign, a, b) __f##name##_rn(a, b)
#define ROUNDED_double(name, sign, a, b) __d##name##_rn(a, b)
FUNCTION jint leaves(jint test) { asm("" : "+r"(test)); return test; }
#define QUOTIENT_float(a, b) (a / b)
#define ROOT_float(x) sqrt(x)
