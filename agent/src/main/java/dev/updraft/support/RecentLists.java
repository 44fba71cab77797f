package dev.updraft.support;

import java.util.ArrayList;
import java.util.List;

/** Short lists of what was used lately. They never change, so threads can share them. */
public final class RecentLists {
  private RecentLists() {}

  /** A list of at most so many elements, which drops the oldest to make room for the latest. */
  public static <T> List<T> prepend(T latest, List<T> earlier, int most) {
    List<T> all = new ArrayList<>(List.of(latest));
    all.addAll(earlier.subList(0, Math.min(earlier.size(), most - 1)));
    return all;
  }
}
