package dev.updraft.weaving.rewrite;

/** Thrown when a method has to stay as it is. The message is a clause that can follow "because". */
final class CannotWeave extends Exception {
  private static final long serialVersionUID = 1L;

  /** The reason code for the log. */
  final String reason;

  CannotWeave(String reason, String detail) {
    super(detail, null, false, false);
    this.reason = reason;
  }
}
