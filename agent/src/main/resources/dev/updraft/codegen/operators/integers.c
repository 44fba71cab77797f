// Java's operators on int and long. Signed overflow is undefined in C, so they wrap as unsigned.

FUNCTION j$ java_add_$(j$ a, j$ b) { return (j$) ((ju$) a + (ju$) b); }

FUNCTION j$ java_sub_$(j$ a, j$ b) { return (j$) ((ju$) a - (ju$) b); }

FUNCTION j$ java_mul_$(j$ a, j$ b) { return (j$) ((ju$) a * (ju$) b); }

FUNCTION j$ java_neg_$(j$ a) { return (j$) (0 - (ju$) a); }

FUNCTION j$ java_div_$(j$ a, j$ b) { return b == 0 ? 0 : b == -1 ? java_neg_$(a) : a / b; }

FUNCTION j$ java_rem_$(j$ a, j$ b) { return b == 0 || b == -1 ? 0 : a % b; }

FUNCTION j$ java_floor_div_$(j$ a, j$ b) {
  return java_div_$(a, b) - ((a ^ b) < 0 && java_rem_$(a, b) != 0 ? 1 : 0);
}

FUNCTION j$ java_floor_mod_$(j$ a, j$ b) {
  j$ r = java_rem_$(a, b);
  return r != 0 && (r ^ b) < 0 ? r + b : r;
}

FUNCTION j$ java_shl_$(j$ a, jint n) { return (j$) ((ju$) a << (n & (8 * (jint) sizeof a - 1))); }

FUNCTION j$ java_shr_$(j$ a, jint n) { return a >> (n & (8 * (jint) sizeof a - 1)); }

FUNCTION j$ java_ushr_$(j$ a, jint n) { return (j$) ((ju$) a >> (n & (8 * (jint) sizeof a - 1))); }

FUNCTION jint java_cmpl_$(j$ a, j$ b) { return a > b ? 1 : a == b ? 0 : -1; }

FUNCTION jint java_cmpg_$(j$ a, j$ b) { return java_cmpl_$(a, b); }

FUNCTION j$ java_abs_$(j$ a) { return a < 0 ? java_neg_$(a) : a; }

FUNCTION j$ java_min_$(j$ a, j$ b) { return a < b ? a : b; }

FUNCTION j$ java_max_$(j$ a, j$ b) { return a > b ? a : b; }

FUNCTION jint java_bit_count_$(j$ a) { return (jint) BIT_COUNT_$(a); }

FUNCTION jint java_leading_zeros_$(j$ a) { return (jint) LEADING_ZEROS_$(a); }

FUNCTION jint java_trailing_zeros_$(j$ a) { return java_bit_count_$(~a & java_sub_$(a, 1)); }

FUNCTION jlong java_multiply_high_long(jlong a, jlong b) { return MULTIPLY_HIGH(a, b); }
