package dev.updraft.ir;

/**
 * The source text of a statement. Origins compare by identity, and passes keep them, so a proof
 * about an access still applies after it is rewritten.
 */
public final class Origin {
  private final String text;
  private final String location;

  /** For example {@code out[i-1]} and {@code line 32}. The location may be empty. */
  public Origin(String text, String location) {
    this.text = text;
    this.location = location;
  }

  public String text() {
    return text;
  }

  @Override
  public String toString() {
    return location.isEmpty() ? text : text + " (" + location + ")";
  }
}
