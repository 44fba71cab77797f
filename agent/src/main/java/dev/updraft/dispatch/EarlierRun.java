package dev.updraft.dispatch;

/**
 * What the stored profile says of one loop.
 *
 * @param paid whether that run offloaded the loop, or would have with more time
 * @param usedDevice whether it had its kernels compiled, and its region did not lose on the device
 * @param repaysWaiting whether the program is sooner done if it waits for those kernels
 * @param analysisDelay the nanoseconds by which the analysis is put off, because that run gained
 *     nothing from it
 */
record EarlierRun(boolean paid, boolean usedDevice, boolean repaysWaiting, double analysisDelay) {
  static final EarlierRun NONE = new EarlierRun(false, false, false, 0);
}
