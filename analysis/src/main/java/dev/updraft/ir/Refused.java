package dev.updraft.ir;

/** Carries a {@link Refusal} out of a pass, to where it becomes a value again. */
public final class Refused extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;
  private final String detail;

  public Refused(String reason, String detail) {
    super(detail, null, false, false);
    this.reason = reason;
    this.detail = detail;
  }

  public Refused(Refusal refusal) {
    this(refusal.reason(), refusal.detail());
  }

  public static Refused tooLarge(String detail) {
    return new Refused(Refusal.TOO_LARGE, detail);
  }

  public Refusal refusal() {
    return new Refusal(reason, detail);
  }
}
