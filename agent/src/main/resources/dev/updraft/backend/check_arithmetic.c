// ArithmeticCheck describes the rows, and lists the same expressions in the same order.
#define CHECK(type, from, bits, row) { \
  type a = from(row[0]), b = from(row[1]); \
  row[2] = BITS_OF_##bits(ROUNDED_##bits(add, +, ROUNDED_##bits(mul, *, a, b), a)); \
  row[3] = BITS_OF_##bits(ROUNDED_##bits(sub, -, ROUNDED_##bits(add, +, a, b), a)); \
  row[4] = BITS_OF_##bits(QUOTIENT_##bits(a, b)); \
  row[5] = BITS_OF_##bits(QUOTIENT_##bits(b, (type) 3)); \
  row[6] = BITS_OF_##bits(ROOT_##bits(b)); \
  row[7] = BITS_OF_##bits(ROUNDED_##bits(add, +, b, (type) 0)); \
  row[8] = BITS_OF_##bits(ROUNDED_##bits(mul, *, b, (type) 0)); \
  row[9] = BITS_OF_##bits((type) (b != b ? 1 : 0)); \
}
#define FROM_LOW_HALF(x) FROM_int((jint) x)
#define QUOTIENT_double(a, b) (a / b)
#define ROOT_double(x) sqrt(x)

KERNEL void check_arithmetic(GLOBAL jlong *values) {
  GLOBAL jlong *floats = values + 20 * GROUP_X;
  CHECK(jfloat, FROM_LOW_HALF, float, floats)
#ifdef HAS_DOUBLES
  GLOBAL jlong *doubles = floats + 10;
  CHECK(jdouble, FROM_long, double, doubles)
#endif
}
