// Numbers of about 100 bits, each the sum of two doubles. Math's functions compute in these and
// round once, which keeps them well within an ulp, and monotonic.

typedef struct { jdouble hi, lo; } java_pair;

FUNCTION java_pair java_pair_of(jdouble hi, jdouble lo) {
  java_pair p = {hi, lo};
  return p;
}

FUNCTION java_pair java_single(jdouble x) { return java_pair_of(x, 0); }

FUNCTION java_pair java_negated(java_pair a) { return java_pair_of(-a.hi, -a.lo); }

// Exact if a is zero or at least as large as b.
FUNCTION java_pair java_ordered_sum(jdouble a, jdouble b) {
  jdouble hi = a + b;
  return java_pair_of(hi, b - (hi - a));
}

FUNCTION java_pair java_sum(jdouble a, jdouble b) {
  jdouble hi = a + b, taken = hi - a;
  return java_pair_of(hi, (a - (hi - taken)) + (b - taken));
}

FUNCTION java_pair java_product(jdouble a, jdouble b) {
  jdouble hi = java_mul_double(a, b);
  return java_pair_of(hi, fma(a, b, -hi));
}

FUNCTION java_pair java_plus(java_pair a, java_pair b) {
  java_pair s = java_sum(a.hi, b.hi);
  return java_ordered_sum(s.hi, s.lo + (a.lo + b.lo));
}

FUNCTION java_pair java_minus(java_pair a, java_pair b) { return java_plus(a, java_negated(b)); }

FUNCTION java_pair java_times(java_pair a, java_pair b) {
  java_pair p = java_product(a.hi, b.hi);
  return java_ordered_sum(p.hi, fma(a.hi, b.lo, fma(a.lo, b.hi, p.lo)));
}

// One step of Horner's rule, a * b + c, where c is the larger term.
FUNCTION java_pair java_horner(java_pair a, java_pair b, java_pair c) {
  java_pair p = java_product(a.hi, b.hi), s = java_ordered_sum(c.hi, p.hi);
  return java_pair_of(s.hi, fma(a.hi, b.lo, fma(a.lo, b.hi, p.lo)) + (s.lo + c.lo));
}

FUNCTION java_pair java_over(java_pair a, java_pair b) {
  jdouble inverse = 1 / b.hi, q = java_mul_double(a.hi, inverse);
  return java_ordered_sum(q, fma(-q, b.lo, fma(-q, b.hi, a.hi) + a.lo) * inverse);
}

// 1 / n to 76 bits, in operators that every compiler folds.
FUNCTION java_pair java_inverse(jdouble n) {
  jdouble hi = 1 / n, leading = (jfloat) hi, upper = (jfloat) n;
  return java_pair_of(hi, ((1 - leading * upper) - leading * (n - upper)) / n - (hi - leading));
}

FUNCTION java_pair java_root(java_pair a) {
  jdouble r = sqrt(a.hi);
  return r == 0 ? java_single(0) : java_ordered_sum(r, (fma(-r, r, a.hi) + a.lo) / (2 * r));
}

// For n from -1022 to 1023.
FUNCTION jdouble java_two_to(jint n) { return java_from_bits_long((jlong) (n + 1023) << 52); }

FUNCTION jdouble java_scaled(jdouble x, jint n) {
  return x * java_two_to(n / 2) * java_two_to(n - n / 2);
}

FUNCTION java_pair java_scaled_pair(java_pair a, jint n) {
  return java_pair_of(a.hi * java_two_to(n), a.lo * java_two_to(n));
}

// A power of two, with an exponent that 3 divides, that takes a magnitude away from both limits.
FUNCTION jint java_moderation(jdouble size) {
  return size > 0x1p300 ? -720 : size < 0x1p-300 ? 720 : 0;
}

FUNCTION jdouble java_nan(void) { return java_from_bits_long((jlong) 0x7ff8 << 48); }

FUNCTION jdouble java_infinity(void) { return java_from_bits_long((jlong) 0x7ff0 << 48); }

// The sum of x^i first! / (first + i step)! up to the term of last!, for a step of 1 or 2. Terms up
// to that of precise! are summed in pairs. Scaled by last!, each coefficient is an exact integer.
FUNCTION java_pair java_taylor(java_pair x, jint first, jint precise, jint last, jint step) {
  jdouble coefficient = 1;
  java_pair total = java_single(1);
#pragma unroll
  for (jint n = last; n > first; n -= step) {
    coefficient *= step == 1 ? n : n * (n - 1);
    total = n - step > precise ? java_single(fma(total.hi, x.hi, coefficient))
                               : java_horner(total, x, java_single(coefficient));
  }
  return java_times(total, java_inverse(coefficient));
}

// The sum of x^i / (2i + 1) up to i = last, in pairs up to i = precise. With a fixed trip count the
// loop is unrolled whole even before it is inlined, and no division is left.
FUNCTION java_pair java_odd_series(java_pair x, jint precise, jint last) {
  java_pair total = java_single(0);
#pragma unroll
  for (jint i = 14; i >= 0; i--) {
    java_pair coefficient = java_inverse(2 * i + 1);
    total = i >= last     ? coefficient
            : i > precise ? java_single(fma(total.hi, x.hi, coefficient.hi))
                          : java_horner(total, x, coefficient);
  }
  return total;
}
