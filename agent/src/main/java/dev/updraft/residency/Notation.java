package dev.updraft.residency;

import dev.updraft.section.IndexSet;

/** How the source would name the elements of an array of some shape. */
public final class Notation {
  public static final Notation FLAT = new Notation();

  /** For each subscript but the last, how much a step of it adds to the index. */
  private final long[] pitches;

  Notation(long... pitches) {
    this.pitches = pitches;
  }

  public String section(String name, IndexSet section) {
    return pitches.length == 0 ? section.describe(name) : section.describeRows(name, pitches);
  }

  public String element(String name, long index) {
    StringBuilder text = new StringBuilder(name);
    long rest = index;
    for (long pitch : pitches) {
      text.append('[').append(rest / pitch).append(']');
      rest %= pitch;
    }
    return text.append('[').append(rest).append(']').toString();
  }
}
