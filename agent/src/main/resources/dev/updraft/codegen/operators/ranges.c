// All the doubles that a JVM may get for an expression with Math's functions in it, and the one
// that the device gets. Rounding is monotonic, so plain operations on the ends give the next ends.
// A range is unsure if its ends may not bound it, as around a division by zero.

typedef struct { jdouble low, value, high; jint unsure; } java_range;

FUNCTION java_range java_range_of(jdouble low, jdouble value, jdouble high, jint unsure) {
  jint nans = (low != low) + (value != value) + (high != high);
  java_range r = {low, value, high, unsure || (nans != 0 && nans != 3)};
  return r;
}

FUNCTION java_range java_range_single(jdouble x) { return java_range_of(x, x, x, 0); }

// Moves a function's result by some steps, but past neither zero nor infinity.
FUNCTION jdouble java_stepped(jdouble x, jint steps) {
  jlong bits = java_to_bits_double(x), size = bits & 0x7fffffffffffffffL;
  size += bits < 0 ? -steps : steps;
  size = size < 0 ? 0 : size > 0x7ff0000000000000L ? 0x7ff0000000000000L : size;
  return x != x ? x : copysign(java_from_bits_long(size), x);
}

// The Javadoc lets a function err by 2.5 ulps at most, and the device's err by less than 1. An ulp
// is two steps just above a power of two, so 16 steps leave a wide margin.
FUNCTION java_range java_range_near(jdouble low, jdouble value, jdouble high, jint unsure) {
  return java_range_of(java_stepped(low, -16), value, java_stepped(high, 16), unsure);
}

FUNCTION java_range java_range_about(jdouble x) { return java_range_near(x, x, x, 0); }

FUNCTION jint java_has_both_signs(java_range a) {
  return a.value == a.value && (java_to_bits_double(a.low) ^ java_to_bits_double(a.high)) < 0;
}

FUNCTION java_range java_range_neg(java_range a) {
  return java_range_of(-a.high, -a.value, -a.low, a.unsure);
}

FUNCTION java_range java_range_abs(java_range a) {
  jdouble low = java_has_both_signs(a) ? 0 : java_min_double(fabs(a.low), fabs(a.high));
  return java_range_of(low, fabs(a.value), java_max_double(fabs(a.low), fabs(a.high)), a.unsure);
}

FUNCTION java_range java_range_sqrt(java_range a) {
  return java_range_of(sqrt(a.low), sqrt(a.value), sqrt(a.high), a.unsure);
}

FUNCTION java_range java_range_add(java_range a, java_range b) {
  return java_range_of(java_add_double(a.low, b.low), java_add_double(a.value, b.value),
                       java_add_double(a.high, b.high), a.unsure || b.unsure);
}

FUNCTION java_range java_range_sub(java_range a, java_range b) {
  return java_range_add(a, java_range_neg(b));
}

FUNCTION java_range java_range_min(java_range a, java_range b) {
  return java_range_of(java_min_double(a.low, b.low), java_min_double(a.value, b.value),
                       java_min_double(a.high, b.high), a.unsure || b.unsure);
}

FUNCTION java_range java_range_max(java_range a, java_range b) {
  return java_range_neg(java_range_min(java_range_neg(a), java_range_neg(b)));
}

// The range of a product or a quotient, from its four corners. They must all be NaN or none.
FUNCTION java_range java_range_hull(jdouble p, jdouble q, jdouble r, jdouble s, jdouble value,
                                    jint unsure) {
  jint nans = (p != p) + (q != q) + (r != r) + (s != s);
  return java_range_of(java_min_double(java_min_double(p, q), java_min_double(r, s)), value,
                       java_max_double(java_max_double(p, q), java_max_double(r, s)),
                       unsure || (nans != 0 && nans != 4));
}

// A zero within one range times an infinite end of the other is NaN, which no corner shows.
FUNCTION java_range java_range_mul(java_range a, java_range b) {
  jint hidden = (java_has_both_signs(a) && (isinf(b.low) || isinf(b.high))) ||
                (java_has_both_signs(b) && (isinf(a.low) || isinf(a.high)));
  return java_range_hull(java_mul_double(a.low, b.low), java_mul_double(a.low, b.high),
                         java_mul_double(a.high, b.low), java_mul_double(a.high, b.high),
                         java_mul_double(a.value, b.value), a.unsure || b.unsure || hidden);
}

FUNCTION java_range java_range_div(java_range a, java_range b) {
  jint hidden = java_has_both_signs(b) || (java_has_both_signs(a) && (b.low == 0 || b.high == 0));
  return java_range_hull(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high,
                         a.value / b.value, a.unsure || b.unsure || hidden);
}

// Whether the JVM's result may round to another float than the device's.
FUNCTION jint java_is_doubtful(java_range a) {
  return a.unsure || (a.value == a.value &&
                      java_to_bits_float((jfloat) a.low) != java_to_bits_float((jfloat) a.high));
}

// A result with the bits of the mark is none. The launch then has too many doubts to be kept.
FUNCTION jdouble java_unless_left_out(jdouble result, jlong mark, GLOBAL jlong *doubts, jint many) {
  if (java_to_bits_double(result) == mark) *(volatile GLOBAL jint *) doubts = many;
  return result;
}
