/* The device's side of Sweep. */
KERNEL void sweep(GLOBAL jint* in, jlong inAt, jlong inPitch, GLOBAL jint* out, jlong outAt,
    jlong outPitch, GLOBAL jbyte* mask, GLOBAL jint* fault, jint rows, jint columns, jint stride,
    jint add, jint masked, jint faultAt) {
  jint n = GROUP_X * WIDTH + LOCAL_X;
  if (n == faultAt) {
    fault[0] = 1;
  } else if (n < rows * columns) {
    jlong column = (jlong) (n % columns) * stride;
    juint value = in[inAt + n / columns * inPitch + column];
    jlong at = outAt + n / columns * outPitch + column;
    if (!masked || value % 3 == 0) {
      out[at] = (jint) (value * 5 + add);
      if (masked) {
        mask[at] = 1;
      }
    }
  }
}
