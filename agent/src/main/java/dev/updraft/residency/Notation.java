package dev.updraft.residency;

import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.stream.Stream;

/** How the source would name the elements of an array of some shape. */
public final class Notation {
  public static final Notation FLAT = new Notation();

  private static final int REMEMBERED = 4;

  /** For each subscript but the last, how much a step of it adds to the index. */
  private final long[] pitches;

  /**
   * A time step logs the same few sections at each launch, and those of rows are slow to describe.
   */
  private volatile List<Text> recent = List.of();

  private record Text(String name, IndexSet section, String text) {}

  Notation(long... pitches) {
    this.pitches = pitches;
  }

  public String section(String name, IndexSet section) {
    if (pitches.length == 0) {
      return section.describe(name);
    }
    for (Text known : recent) {
      if (known.name.equals(name) && known.section.equals(section)) {
        return known.text;
      }
    }
    Text text = new Text(name, section, section.describeRows(name, pitches));
    recent = Stream.concat(Stream.of(text), recent.stream()).limit(REMEMBERED).toList();
    return text.text;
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
