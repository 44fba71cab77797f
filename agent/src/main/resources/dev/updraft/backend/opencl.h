#if CONTRACTS
#pragma OPENCL FP_CONTRACT ON
#else
#pragma OPENCL FP_CONTRACT OFF
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double jdouble;
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
typedef char jbyte;
typedef ushort jchar;
typedef short jshort;
typedef int jint;
typedef uint juint;
typedef long jlong;
typedef ulong julong;
typedef float jfloat;
#define KERNEL __kernel
#define GLOBAL __global
#define GROUPS_OF(size) __attribute__((reqd_work_group_size(size, 1, 1)))
#define SHARED __local __attribute__((aligned(16)))
#define TABLE __constant
#define RESTRICT restrict
#define FUNCTION static inline
#define OUTLINED static __attribute__((noinline))
#define GROUP_X ((jint) get_group_id(0))
#define GROUP_Y ((jint) get_group_id(1))
#define GROUP_Z ((jint) get_group_id(2))
#define GROUPS_X ((jint) get_num_groups(0))
#define GROUPS_Y ((jint) get_num_groups(1))
#define GROUPS_Z ((jint) get_num_groups(2))
#define LOCAL_X ((jint) get_local_id(0))
#define LOCAL_Y ((jint) get_local_id(1))
#define WIDTH ((jint) get_local_size(0))
#define HEIGHT ((jint) get_local_size(1))
#define ATOMIC_ADD_INT(address, value) atomic_add(address, value)
#define ATOMIC_ADD_LONG(address, value) atom_add(address, value)
#define BITS_OF_float(x) as_int(x)
#define BITS_OF_double(x) as_long(x)
#define FROM_int(x) as_float(x)
#define FROM_long(x) as_double(x)
#define BIT_COUNT_int(x) popcount(x)
#define BIT_COUNT_long(x) popcount(x)
#define LEADING_ZEROS_int(x) clz(x)
#define LEADING_ZEROS_long(x) clz(x)
#define MULTIPLY_HIGH(a, b) mul_hi(a, b)
#ifdef __NV_CL_C_VERSION
// NVIDIA's compiler turns x / 4 into a product, and fuses that with a sum despite the pragma.
#define NVIDIA_add(type, a, b) __nvvm_add_rn_##type(a, b)
#define NVIDIA_sub(type, a, b) __nvvm_add_rn_##type(a, -b)
#define NVIDIA_mul(type, a, b) (a * b)
#define ROUNDED_float(name, sign, a, b) NVIDIA_##name(f, a, b)
#define ROUNDED_double(name, sign, a, b) NVIDIA_##name(d, a, b)
FUNCTION jint leaves(jint test) { asm("" : "+r"(test)); return test; }
// Its barrier orders global memory too, whatever it is told.
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
// The threads that share a reduction all load an element to which one of them later stores.
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define leaves(test) (test)
#define ROUNDED_float(name, sign, a, b) (a sign b)
#define ROUNDED_double(name, sign, a, b) (a sign b)
#endif
#if defined(__INTEL_LLVM_COMPILER) || defined(__INTEL_CLANG_COMPILER)
// Intel's compiler reorders a floating-point sum when it vectorises the loop that carries it.
#define IN_ORDER _Pragma("clang loop vectorize(disable)")
#else
#define IN_ORDER
#endif
#ifndef INEXACT_DIVISION
#define QUOTIENT_float(a, b) (a / b)
#define ROOT_float(x) sqrt(x)
#else
// OpenCL lets float division err by 2.5 ulps and sqrt by 3, unless the device promises more. These
// work on the significands as integers. Doubles would be shorter, but a device may lack them, and
// a compiler may narrow their quotient back to its own float division.

// The nearest float to digits * 2^exponent. The last of 26 or more bits says whether more followed.
FUNCTION jfloat nearest_float(ulong digits, int exponent) {
  int dropped = min(max(40 - (int) clz(digits), -149 - exponent), 62);
  ulong kept = digits >> dropped;
  ulong rest = digits - (kept << dropped);
  ulong half_unit = (ulong) 1 << (dropped - 1);
  kept += rest > half_unit || (rest == half_unit && (kept & 1) != 0) ? 1 : 0;
  long bits = ((long) max(exponent + dropped + 149, 0) << 23) + (long) kept;
  return as_float((int) min(bits, (long) 0x7f800000));
}

// The 24 bits that give a finite x other than 0, but for its sign, if multiplied by 2^*exponent.
FUNCTION uint significand(jfloat x, int *exponent) {
  uint bits = as_uint(x) & 0x7fffffff;
  int shift = max((int) clz(bits) - 8, 0);
  *exponent = max((int) (bits >> 23), 1) - 150 - shift;
  return ((bits << shift) & 0x7fffff) | 0x800000;
}

FUNCTION jfloat QUOTIENT_float(jfloat a, jfloat b) {
  if (!isfinite(a) || !isfinite(b) || a == 0 || b == 0) {
    // Only the signs and the kinds of the operands matter, so the others are replaced by 1.
    return (isfinite(a) && a != 0 ? copysign(1.0f, a) : a)
        / (isfinite(b) && b != 0 ? copysign(1.0f, b) : b);
  }
  int above, below;
  uint top = significand(a, &above), bottom = significand(b, &below);
  // Each estimate is a few units off at most, and the remainder corrects it.
  long quotient = (long) ((jfloat) top / (jfloat) bottom * 0x1p26f);
  long rest = ((long) top << 26) - quotient * bottom;
  long more = (long) floor((jfloat) rest / (jfloat) bottom);
  quotient += more;
  rest -= more * bottom;
  int last = rest < 0 ? -1 : rest >= bottom ? 1 : 0;
  rest -= (long) last * bottom;
  jfloat size = nearest_float(2 * (quotient + last) + (rest != 0 ? 1 : 0), above - below - 27);
  return as_float(as_uint(size) | ((as_uint(a) ^ as_uint(b)) & 0x80000000));
}

FUNCTION jfloat ROOT_float(jfloat x) {
  if (!isfinite(x) || x <= 0) {
    return x < 0 ? NAN : x;
  }
  int exponent;
  long square = significand(x, &exponent);
  int shift = 28 + (exponent & 1);
  square <<= shift;
  long root = (long) sqrt((jfloat) square);
  root += (long) floor((jfloat) (square - root * root) / (jfloat) (2 * root));
  root += root * root > square ? -1 : (root + 1) * (root + 1) <= square ? 1 : 0;
  return nearest_float(2 * root + (root * root != square ? 1 : 0), (exponent - shift) / 2 - 1);
}
#endif
