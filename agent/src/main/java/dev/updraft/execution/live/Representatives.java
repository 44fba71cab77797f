package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds one object of each class at the end of a path, without copying the path. */
final class Representatives {
  /** No nest tells more classes apart. */
  private static final int MOST = 16;

  private final List<AccessPath.Step> steps;
  private final List<Object> found = new ArrayList<>();
  private @Nullable Class<?> last;

  private Representatives(AccessPath path) {
    steps = path.steps();
  }

  /** The first object of each class, in their order. */
  static List<Object> find(Object root, AccessPath path) {
    Representatives search = new Representatives(path);
    search.goesOn(root, 0);
    return search.found;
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
