package dev.updraft.startup.boot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stable sorts that the build puts in the place of the agent's calls to the JDK's. The JDK reads
 * {@code java.util.Arrays.useLegacyMergeSort} at its first sort of objects, and programs that need
 * that property often set it in {@code main}. A null comparator stands for the natural order.
 */
public final class Sorting {
  private Sorting() {}

  public static <T> void sort(List<T> list, @Nullable Comparator<? super T> order) {
    Map<T, List<T>> ranks = new TreeMap<>(order);
    for (T element : list) {
      ranks.computeIfAbsent(element, first -> new ArrayList<>()).add(element);
    }
    ListIterator<T> places = list.listIterator();
    for (List<T> rank : ranks.values()) {
      for (T element : rank) {
        places.next();
        places.set(element);
      }
    }
  }

  public static <T> void sort(List<T> list) {
    sort(list, null);
  }

  public static <T> void sort(T[] array, @Nullable Comparator<? super T> order) {
    sort(Arrays.asList(array), order);
  }

  public static void sort(Object[] array) {
    sort(array, null);
  }

  public static <T> Stream<T> sorted(Stream<T> stream, @Nullable Comparator<? super T> order) {
    List<T> list = new ArrayList<>(stream.toList());
    sort(list, order);
    return list.stream().onClose(stream::close);
  }

  public static <T> Stream<T> sorted(Stream<T> stream) {
    return sorted(stream, null);
  }
}
