package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds out whether the objects at the end of a path have one class, without copying the path. */
final class Representatives {
  private final List<AccessPath.Step> steps;
  private @Nullable Object first;

  private Representatives(AccessPath path) {
    steps = path.steps();
  }

  /** The first object at the end of the path; null if there is none, or if the classes differ. */
  static @Nullable Object find(Object root, AccessPath path) {
    Representatives search = new Representatives(path);
    return search.agrees(root, 0) ? search.first : null;
  }

  private boolean agrees(@Nullable Object value, int depth) {
    if (value == null) {
      return true;
    }
    if (depth == steps.size()) {
      if (first == null) {
        first = value;
      }
      return first.getClass() == value.getClass();
    }
    if (steps.get(depth) instanceof AccessPath.Field field) {
      return agrees(LoadedField.follow(LoadedField.readerOf(field.member()), value), depth + 1);
    }
    for (Object element : (Object[]) value) {
      if (!agrees(element, depth + 1)) {
        return false;
      }
    }
    return true;
  }
}
