package dev.updraft.weaving.rewrite;

/** A method has to stay as it is. The message completes "because". */
final class CannotWeave extends Exception {
  private static final long serialVersionUID = 1L;

  /** As the log gives it. */
  final String reason;

  CannotWeave(String reason, String detail) {
    super(detail, null, false, false);
    this.reason = reason;
  }
}
