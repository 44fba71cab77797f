package dev.updraft.ir;

/**
 * How far floating-point results may differ from the JVM's. Each mode allows all that the one
 * before it does.
 */
public enum MathMode {
  /** Every bit is the JVM's. */
  EXACT,
  /** {@code exp}, {@code sin} and the like may err as much as {@code Math}'s Javadoc allows. */
  SPEC,
  /** Also fused multiply-add and the device's own functions. */
  FAST
}
