package dev.updraft.lift;

/**
 * The code that is lifted in the place of {@code Arrays.sort}, whose own is recursive. It never
 * runs: {@link ArraySorts} gives the native methods their meaning for each type of element, and to
 * the lifter an {@code Object} may as well be a number.
 */
final class SortTemplate {
  /** Up to this length, sorting by insertion alone is as fast. */
  private static final int SHORT = 48;

  private SortTemplate() {}

  /** Shell's sort. The last pass is written apart, so that its trips need no division. */
  static void sort(Object array, int from, int to) {
    if (to - from > SHORT) {
      for (int gap = (to - from) / 3 | 1; gap > 1; gap = gap / 3 | 1) {
        for (int i = from + gap; i < to; i++) {
          Object value = get(array, i);
          int at = i;
          for (int left = (i - from) / gap; left > 0; left--) {
            Object before = get(array, at - gap);
            if (!precedes(value, before)) {
              break;
            }
            set(array, at, before);
            at -= gap;
          }
          set(array, at, value);
        }
      }
    }
    for (int i = from + 1; i < to; i++) {
      Object value = get(array, i);
      int at = i;
      for (; at > from; at--) {
        Object before = get(array, at - 1);
        if (!precedes(value, before)) {
          break;
        }
        set(array, at, before);
      }
      set(array, at, value);
    }
  }

  private static native Object get(Object array, int index);

  private static native void set(Object array, int index, Object value);

  private static native boolean precedes(Object first, Object second);
}
