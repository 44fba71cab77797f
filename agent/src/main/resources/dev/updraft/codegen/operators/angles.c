// Math's trigonometric functions and their inverses, within the error that its Javadoc allows.

FUNCTION java_pair java_right_angle(void) {
  return java_pair_of(0x1.921fb54442d18p0, 0x1.1a62633145c07p-54);
}

// The binary digits of 2 / pi, after a word of zeros for those before the point.
TABLE julong java_turn_digits[] = {
  0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
  0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
  0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
  0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
  0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

FUNCTION julong java_turn_word(jint digit) {
  jint word = digit >> 6, offset = digit & 63;
  return java_turn_digits[word] << offset | java_turn_digits[word + 1] >> 1 >> (63 - offset);
}

// The upper half of an unsigned product, for an m below 2^63.
FUNCTION julong java_carried(julong m, julong word) {
  return (julong) java_multiply_high_long((jlong) m, (jlong) word) + (word >> 63) * m;
}

// Payne and Hanek's reduction. With x = m 2^e, the digits of 2 / pi before the window give whole
// turns, and those after it are too small to matter.
FUNCTION java_pair java_reduce_large(jdouble x, jint *quadrant) {
  julong bits = (julong) java_to_bits_double(x), m = bits << 12 >> 12 | (julong) 1 << 52;
  jint window = (jint) (bits >> 52) - 1075 + 62;
  julong second = java_turn_word(window + 64), third = java_turn_word(window + 128);
  julong low = m * third, middle = m * second + java_carried(m, third);
  julong high = m * java_turn_word(window) + java_carried(m, second) + (middle < m * second);
  jlong upper = (jlong) (high << 2 | middle >> 62);
  julong lower = middle << 2 | low >> 62;
  *quadrant = (jint) (high >> 62) + (upper < 0);
  java_pair leading = java_sum((jdouble) (upper >> 21) * 0x1p-43,
                               (jdouble) ((julong) upper << 43 >> 21 | lower >> 42) * 0x1p-86);
  java_pair rest = java_single((jdouble) (lower << 22 >> 22) * 0x1p-128);
  return java_times(java_plus(leading, rest), java_right_angle());
}

// x = quadrant pi / 2 + result, for a finite x that is not negative.
FUNCTION java_pair java_reduce(jdouble x, jint *quadrant) {
  if (x > 0x1p28) {
    return java_reduce_large(x, quadrant);
  }
  jdouble n = rint(x * 0x1.45f306dc9c883p-1);
  java_pair rest = java_product(-n, java_right_angle().lo);
  rest.lo = fma(n, 0x1.f1976b7ed8fbcp-110, rest.lo);
  *quadrant = (jint) n;
  return java_plus(java_single(fma(-n, java_right_angle().hi, x)), rest);
}

// sin(quadrant pi / 2 + r).
FUNCTION java_pair java_sine(java_pair r, jint quadrant) {
  java_pair x = java_negated(java_times(r, r));
  java_pair value = quadrant & 1 ? java_taylor(x, 0, 2, 18, 2)
                                 : java_times(r, java_taylor(x, 1, 3, 19, 2));
  return quadrant & 2 ? java_negated(value) : value;
}

FUNCTION jdouble java_sin(jdouble x) {
  if (!isfinite(x) || fabs(x) < 0x1p-30) {
    return isinf(x) ? java_nan() : x;
  }
  jint quadrant;
  java_pair r = java_reduce(fabs(x), &quadrant);
  return java_sine(r, x < 0 ? quadrant + 2 : quadrant).hi;
}

FUNCTION jdouble java_cos(jdouble x) {
  if (!isfinite(x)) {
    return java_nan();
  }
  jint quadrant;
  java_pair r = java_reduce(fabs(x), &quadrant);
  return java_sine(r, quadrant + 1).hi;
}

FUNCTION jdouble java_tan(jdouble x) {
  if (!isfinite(x) || fabs(x) < 0x1p-30) {
    return isinf(x) ? java_nan() : x;
  }
  jint quadrant;
  java_pair r = java_reduce(fabs(x), &quadrant), s = java_sine(r, 0), c = java_sine(r, 1);
  jdouble value = java_over(quadrant & 1 ? java_negated(c) : s, quadrant & 1 ? s : c).hi;
  return x < 0 ? -value : value;
}

// atan(j / 4), for j from 0 to 4.
FUNCTION java_pair java_quarter_atan(jdouble j) {
  return j == 0   ? java_single(0)
         : j == 1 ? java_pair_of(0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57)
         : j == 2 ? java_pair_of(0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56)
         : j == 3 ? java_pair_of(0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56)
                  : java_scaled_pair(java_right_angle(), -1);
}

// The angle of the point (x, y), or of (-x, y) if mirrored. Neither coordinate is negative, and the
// larger is far from zero and from overflow.
FUNCTION jdouble java_angle(java_pair y, java_pair x, jint mirrored) {
  jint steep = y.hi > x.hi;
  java_pair slope = java_over(steep ? x : y, steep ? y : x);
  jdouble j = rint(4 * slope.hi);
  java_pair near = java_single(j / 4);
  java_pair t = java_over(java_minus(slope, near), java_horner(slope, near, java_single(1)));
  java_pair series = java_odd_series(java_negated(java_times(t, t)), 0, 10);
  java_pair a = java_plus(java_quarter_atan(j), java_times(t, series));
  a = steep ? java_minus(java_right_angle(), a) : a;
  return mirrored ? java_minus(java_scaled_pair(java_right_angle(), 1), a).hi : a.hi;
}

FUNCTION jdouble java_atan2(jdouble y, jdouble x) {
  if (x != x || y != y) {
    return java_nan();
  }
  jint mirrored = java_to_bits_double(x) < 0, endless = isinf(x) || isinf(y);
  jdouble up = endless ? (isinf(y) ? 1 : 0) : fabs(y);
  jdouble along = endless ? (isinf(x) ? 1 : 0) : y == 0 ? 1 : fabs(x);
  if (!mirrored && up * 0x1p60 < along) {
    return copysign(up / along, y);
  }
  jdouble scale = java_two_to(java_moderation(fmax(up, along)));
  return copysign(java_angle(java_single(up * scale), java_single(along * scale), mirrored), y);
}

FUNCTION jdouble java_atan(jdouble x) { return java_atan2(x, 1); }

// sqrt(1 - x^2).
FUNCTION java_pair java_other_side(jdouble x) {
  return java_root(java_minus(java_single(1), java_product(x, x)));
}

FUNCTION jdouble java_asin(jdouble x) {
  if (!(fabs(x) <= 1)) {
    return java_nan();
  }
  jdouble size = java_angle(java_single(fabs(x)), java_other_side(x), 0);
  return fabs(x) < 0x1p-30 ? x : copysign(size, x);
}

FUNCTION jdouble java_acos(jdouble x) {
  return fabs(x) <= 1 ? java_angle(java_other_side(x), java_single(fabs(x)), x < 0) : java_nan();
}
