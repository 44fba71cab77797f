// Java's operators on float and double, where C's differ or are undefined.

FUNCTION jint java_to_bits_float(jfloat x) { return BITS_OF_float(x); }

FUNCTION jlong java_to_bits_double(jdouble x) { return BITS_OF_double(x); }

FUNCTION jfloat java_from_bits_int(jint bits) { return FROM_int(bits); }

// CUDA's half floats need a header that its run-time compiler may lack. The product moves the
// exponent from a half's bias to a float's, and makes a denormal normal.
FUNCTION jfloat java_from_half_int(jint bits) {
#ifdef __OPENCL_VERSION__
  jshort low = (jshort) bits;
  return vload_half(0, (const half *) &low);
#else
  jint moved = (bits & 0x7fff) << 13;
  jint size = moved >= 0x0f800000 ? moved | 0x7f800000 : BITS_OF_float(FROM_int(moved) * 0x1p112f);
  return FROM_int((bits & 0x8000) != 0 ? size | (-2147483647 - 1) : size);
#endif
}

FUNCTION jdouble java_from_bits_long(jlong bits) { return FROM_long(bits); }

// CUDA fuses a product into a sum unless an option forbids it, and a runtime may drop options. Its
// compiler also makes products of x + x and x / 4, so sums are spelt out too.
FUNCTION j$ java_mul_$(j$ a, j$ b) { return ROUNDED_$(mul, *, a, b); }

FUNCTION j$ java_add_$(j$ a, j$ b) { return ROUNDED_$(add, +, a, b); }

FUNCTION j$ java_sub_$(j$ a, j$ b) { return ROUNDED_$(sub, -, a, b); }

FUNCTION jfloat java_div_float(jfloat a, jfloat b) { return QUOTIENT_float(a, b); }

FUNCTION jfloat java_sqrt_float(jfloat x) { return ROOT_float(x); }

FUNCTION jint java_cmpl_$(j$ a, j$ b) { return a > b ? 1 : a == b ? 0 : -1; }

FUNCTION jint java_cmpg_$(j$ a, j$ b) { return a < b ? -1 : a == b ? 0 : 1; }

FUNCTION jint java_to_int_$(j$ x) {
  return x != x ? 0 : x >= 0x1p31f ? 2147483647 : x <= -0x1p31f ? -2147483647 - 1 : (jint) x;
}

FUNCTION jlong java_to_long_$(j$ x) {
  jlong most = 9223372036854775807L;
  return x != x ? 0 : x >= 0x1p63f ? most : x <= -0x1p63f ? -most - 1 : (jlong) x;
}

// A NaN wins, and -0 is less than +0.
FUNCTION j$ java_min_$(j$ a, j$ b) {
  return a != a || a < b || (a == b && BITS_OF_$(a) < 0) ? a : b;
}

FUNCTION j$ java_max_$(j$ a, j$ b) {
  return a != a || a > b || (a == b && BITS_OF_$(b) < 0) ? a : b;
}

// floor(x + 0.5) would round twice.
FUNCTION j$ java_half_up_$(j$ x) {
  j$ below = floor(x);
  return x - below >= 0.5f ? below + 1 : below;
}

FUNCTION jint java_round_float(jfloat x) { return java_to_int_float(java_half_up_float(x)); }

FUNCTION jlong java_round_double(jdouble x) { return java_to_long_double(java_half_up_double(x)); }

FUNCTION jdouble java_fast_pow(jdouble x, jdouble y) {
  return y != y || (fabs(x) == 1 && isinf(y)) ? y - y : pow(x, y);
}
