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
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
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
#else
#define leaves(test) (test)
#define ROUNDED_float(name, sign, a, b) (a sign b)
#define ROUNDED_double(name, sign, a, b) (a sign b)
#endif
