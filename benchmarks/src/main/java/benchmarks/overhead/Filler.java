package benchmarks.overhead;

import java.util.List;

/** The pattern for an application's many classes, which have loops that nobody marks. */
final class Filler {
  private Filler() {}

  static String join(List<String> words, int[] widths) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      text.append(words.get(i)).append(" ".repeat(widths[i]));
    }
    return text.toString();
  }
}
