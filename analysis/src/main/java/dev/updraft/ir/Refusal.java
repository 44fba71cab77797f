package dev.updraft.ir;

/**
 * Why a loop, or one path through it, is left to the JVM.
 *
 * @param reason the code in the log, which never changes
 * @param detail in the user's own names and lines
 */
public record Refusal(String reason, String detail) {
  public static final String DEPENDENCE = "dependence";
  public static final String CARRIED_VALUE = "carried-value";
  public static final String FLOAT_ORDER = "float-order";
  public static final String NOT_COUNTED = "not-counted";
  public static final String CALL = "call";
  public static final String RECEIVER = "receiver";
  public static final String OBJECTS = "objects";
  public static final String FIELD_STORE = "field-store";
  public static final String ALLOCATION = "allocation";
  public static final String SYNCHRONIZED = "synchronized";
  public static final String CONTROL_FLOW = "control-flow";
  public static final String NOT_INITIALISED = "not-initialised";
  public static final String EXCEPTION = "exception";
  public static final String EARLY_EXIT = "early-exit";
  public static final String PROGRESS = "progress";
  public static final String SHARED_COUNTER = "shared-counter";
  public static final String OVERTAKEN = "overtaken";
  public static final String TOO_LARGE = "too-large";
  public static final String NO_EFFECT = "no-effect";
  public static final String SEQ = "seq";
  public static final String SHARED_ROWS = "shared-rows";
  public static final String NOT_PROFITABLE = "not-profitable";
  public static final String INTERNAL_ERROR = "internal-error";

  /** Why a worker cannot claim the indices that follow its current one. */
  public static Refusal overtaken() {
    return new Refusal(OVERTAKEN, "another thread has taken the next index");
  }
}
