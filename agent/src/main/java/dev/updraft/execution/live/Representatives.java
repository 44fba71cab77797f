package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds one object of each class at the end of a path, without copying the path. */
final class Representatives {
  /** No nest tells more classes apart. */
  private static final int MOST = 16;

  private final Object root;
  private final List<AccessPath.Step> steps;
  private final List<Object> found = new ArrayList<>();
  private @Nullable Class<?> last;

  private Representatives(Object root, AccessPath path) {
    this.root = root;
    this.steps = path.steps();
  }

  static Representatives find(Object root, AccessPath path) {
    Representatives search = new Representatives(root, path);
    search.goesOn(root, 0);
    return search;
  }

  boolean areOf(Object other, AccessPath path) {
    return root == other && steps.equals(path.steps());
  }

  /** The first object of each class has an index, in their order. Null beyond the last. */
  @Nullable Object get(int index) {
    return index < found.size() ? found.get(index) : null;
  }

  private boolean note(Object value) {
    last = value.getClass();
    for (int i = 0; i < found.size(); i++) {
      if (found.get(i).getClass() == last) {
        return true;
      }
    }
    found.add(value);
    return found.size() < MOST;
  }

  private boolean goesOn(@Nullable Object value, int depth) {
    if (value == null) {
      return true;
    }
    if (depth == steps.size()) {
      return value.getClass() == last || note(value);
    }

    if (steps.get(depth) instanceof AccessPath.Field field) {
      return goesOn(LoadedField.follow(LoadedField.readerOf(field.member()), value), depth + 1);
    }
    if (value instanceof Object[] elements) {
      for (Object element : elements) {
        if (!goesOn(element, depth + 1)) {
          return false;
        }
      }
    }
    return true;
  }
}
