package dev.updraft.ir;

/** What a statement stands for in the source. It has identity, which rewriting keeps. */
public final class Origin {
  private final String text;
  private final String place;

  /** Such as {@code out[i-1]} and {@code line 32}. The place may be empty. */
  public Origin(String text, String place) {
    this.text = text;
    this.place = place;
  }

  public String text() {
    return text;
  }

  public String place() {
    return place;
  }

  @Override
  public String toString() {
    return place.isEmpty() ? text : text + " (" + place + ")";
  }
}
