package dev.updraft.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Finds what a user may have meant by a word. */
public final class NearMatches {
  private static final int MOST = 3;

  private NearMatches() {}

  /** Up to three candidates within a small edit distance of the word, the nearest first. */
  public static List<String> of(String word, Collection<String> candidates) {
    int allowed = Math.max(2, word.length() / 3);
    return candidates.stream()
        .distinct()
        .filter(candidate -> distance(word, candidate) <= allowed)
        .sorted(nearestTo(word))
        .limit(MOST)
        .toList();
  }

  /** The nearest of at least one candidate, however far. */
  static String nearest(String word, Collection<String> candidates) {
    return candidates.stream().min(nearestTo(word)).orElseThrow();
  }

  private static Comparator<String> nearestTo(String word) {
    return Comparator.<String>comparingInt(candidate -> distance(word, candidate))
        .thenComparing(Comparator.naturalOrder());
  }

  /** Counts insertions, deletions, replacements and swaps of neighbours, ignoring letter case. */
  private static int distance(String first, String second) {
    char[] a = first.toLowerCase(Locale.ROOT).toCharArray();
    char[] b = second.toLowerCase(Locale.ROOT).toCharArray();
    int[][] rows = new int[3][b.length + 1];
    for (int i = 0; i <= a.length; i++) {
      int[] row = rows[i % 3];
      int[] above = rows[(i + 2) % 3];
      for (int j = 0; j <= b.length; j++) {
        if (i == 0 || j == 0) {
          row[j] = i + j;
          continue;
        }
        int replaced = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
        row[j] = Math.min(replaced, Math.min(above[j], row[j - 1]) + 1);
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
          row[j] = Math.min(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
      }
    }
    return rows[a.length % 3][b.length];
  }
}
