// Math's exponentials, logarithms and roots, within the error that its Javadoc allows.

FUNCTION java_pair java_ln2(void) {
  return java_pair_of(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
}

// exp(x) = 2^exponent (1 + result), for x up to 800 in size.
FUNCTION java_pair java_exp_parts(java_pair x, jint *exponent, jint precise, jint last) {
  jdouble k = rint(x.hi * 0x1.71547652b82fep0);
  java_pair r = java_sum(fma(-k, java_ln2().hi, x.hi), fma(-k, java_ln2().lo, x.lo));
  *exponent = (jint) k;
  return java_times(r, java_taylor(r, 1, precise, last, 1));
}

// exp(x) 2^shift.
FUNCTION jdouble java_scaled_exp(java_pair x, jint shift, jint precise, jint last) {
  if (!(fabs(x.hi) < 800)) {
    return x.hi < 0 ? 0 : x.hi + java_infinity();
  }
  jint k;
  java_pair p = java_exp_parts(x, &k, precise, last), s = java_ordered_sum(1, p.hi);
  return java_scaled(s.hi + (s.lo + p.lo), k + shift);
}

FUNCTION jdouble java_exp(jdouble x) { return java_scaled_exp(java_single(x), 0, 2, 14); }

// For x up to 100 in size.
FUNCTION java_pair java_expm1_pair(jdouble x) {
  jint k;
  java_pair p = java_exp_parts(java_single(x), &k, 2, 15);
  return java_plus(java_scaled_pair(p, k), java_sum(java_two_to(k), -1));
}

FUNCTION jdouble java_expm1(jdouble x) {
  return fabs(x) < 0x1p-60 ? x : fabs(x) < 100 ? java_expm1_pair(x).hi : java_exp(x) - 1;
}

FUNCTION jdouble java_sinh(jdouble x) {
  if (!(fabs(x) < 50)) {
    return copysign(java_scaled_exp(java_single(fabs(x)), -1, 2, 14), x);
  }
  java_pair e = java_expm1_pair(fabs(x));
  jdouble twice = java_plus(e, java_over(e, java_plus(e, java_single(1)))).hi;
  return fabs(x) < 0x1p-30 ? x : copysign(twice / 2, x);
}

FUNCTION jdouble java_cosh(jdouble x) {
  if (!(fabs(x) < 50)) {
    return java_scaled_exp(java_single(fabs(x)), -1, 2, 14);
  }
  java_pair e = java_plus(java_expm1_pair(fabs(x)), java_single(1));
  return java_plus(e, java_over(java_single(1), e)).hi / 2;
}

FUNCTION jdouble java_tanh(jdouble x) {
  if (!(fabs(x) > 0x1p-30)) {
    return x;
  }
  java_pair e = java_expm1_pair(2 * fmin(fabs(x), 25.0));
  return copysign(java_over(e, java_plus(e, java_single(2))).hi, x);
}

// For a finite x above zero: x = 2^k m with m near 1, and log(m) = 2 atanh((m - 1) / (m + 1)).
FUNCTION java_pair java_log_pair(java_pair x, jint precise, jint last) {
  jint shift = java_moderation(x.hi);
  x = java_scaled_pair(x, shift);
  jint k = (jint) (java_to_bits_double(x.hi * 1.4142) >> 52) - 1023;
  java_pair m = java_scaled_pair(x, -k);
  java_pair s = java_over(java_ordered_sum(m.hi - 1, m.lo), java_plus(m, java_single(1)));
  java_pair atanh = java_times(s, java_odd_series(java_times(s, s), precise, last));
  return java_plus(java_times(java_ln2(), java_single(k - shift)), java_scaled_pair(atanh, 1));
}

FUNCTION jdouble java_log_limit(jdouble x) {
  return x == 0 ? -java_infinity() : x > 0 ? x : java_nan();
}

FUNCTION jdouble java_log(jdouble x) {
  return x > 0 && !isinf(x) ? java_log_pair(java_single(x), 0, 11).hi : java_log_limit(x);
}

FUNCTION jdouble java_log10(jdouble x) {
  java_pair factor = java_pair_of(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);
  return x > 0 && !isinf(x) ? java_times(java_log_pair(java_single(x), 0, 11), factor).hi
                            : java_log_limit(x);
}

FUNCTION jdouble java_log1p(jdouble x) {
  if (fabs(x) < 0x1p-60) {
    return x;
  }
  return x > -1 && !isinf(x) ? java_log_pair(java_sum(1, x), 0, 11).hi : java_log_limit(1 + x);
}

// The exponential multiplies the logarithm's error by up to 745, so both take longer series.
FUNCTION jdouble java_pow(jdouble x, jdouble y) {
  jdouble base = fabs(x), size;
  jint whole = y == rint(y), odd = whole && y / 2 != rint(y / 2);
  if (y == 0) {
    return 1;
  } else if (x != x || y != y || (base == 1 && isinf(y)) || (x < 0 && !isinf(x) && !whole)) {
    return java_nan();
  } else if (base == 1) {
    size = 1;
  } else if (base == 0 || isinf(base) || fabs(y) > 0x1p70) {
    size = (base > 1) == (y > 0) ? java_infinity() : 0;
  } else {
    java_pair logarithm = java_log_pair(java_single(base), 2, 14);
    size = java_scaled_exp(java_times(logarithm, java_single(y)), 0, 5, 17);
  }
  return odd ? copysign(size, x) : size;
}

// One step of Newton's method from the device's own root.
FUNCTION jdouble java_cbrt(jdouble x) {
  if (x == 0 || isinf(x)) {
    return x;
  }
  jint shift = java_moderation(fabs(x));
  jdouble a = x * java_two_to(shift), r = cbrt(a);
  java_pair cube = java_times(java_product(r, r), java_single(r));
  return (r - ((cube.hi - a) + cube.lo) / (3 * r * r)) * java_two_to(-shift / 3);
}

FUNCTION jdouble java_hypot(jdouble x, jdouble y) {
  if (isinf(x) || isinf(y)) {
    return java_infinity();
  }
  jint shift = java_moderation(fmax(fabs(x), fabs(y)));
  jdouble a = x * java_two_to(shift), b = y * java_two_to(shift);
  return java_root(java_plus(java_product(a, a), java_product(b, b))).hi * java_two_to(-shift);
}
