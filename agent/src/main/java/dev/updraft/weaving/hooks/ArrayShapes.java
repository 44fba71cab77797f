package dev.updraft.weaving.hooks;

import java.lang.reflect.Array;

/** Tells which objects are arrays of numbers, or arrays of such rows. */
final class ArrayShapes {
  private ArrayShapes() {}

  static boolean canReside(Object value) {
    Class<?> element = value.getClass().getComponentType();
    while (element != null && element.isArray()) {
      element = element.getComponentType();
    }
    return element != null && element.isPrimitive();
  }

  /** How many numbers an array holds, if all its rows are like the first. */
  static long elements(Object array) {
    if (array instanceof Object[] rows) {
      return rows.length == 0 || rows[0] == null ? 0 : rows.length * elements(rows[0]);
    }
    return Array.getLength(array);
  }

  static Object emptyLike(Object array) {
    return Array.newInstance(array.getClass().getComponentType(), 0);
  }
}
