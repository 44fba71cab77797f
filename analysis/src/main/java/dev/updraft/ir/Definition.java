package dev.updraft.ir;

/**
 * What the JDK's bytecode computes for one of {@code StrictMath}'s operators. Its function has a
 * pool of its own, and no parameters but the operands.
 *
 * @param isPartial whether some paths were not lifted, on which the function gives {@link
 *     #LEFT_OUT}
 */
public record Definition(PureFunction function, boolean isPartial) {
  /** The bits of a quiet NaN that no arithmetic makes. */
  public static final long LEFT_OUT = 0x7ffd_ead0_0000_0001L;
}
