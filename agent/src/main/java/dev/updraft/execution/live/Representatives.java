package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import dev.updraft.weaving.classes.FieldReader;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds one object of each class at the end of a path, without copying the path. */
final class Representatives {
  /** No nest tells more classes apart. */
  private static final int MOST = 16;

  private final Object root;
  private final List<AccessPath.Step> steps;

  /** For each step its field, or null for a subscript. */
  private final @Nullable FieldReader[] fields;

  private final boolean endsInOneClass;
  private final List<Object> found = new ArrayList<>();
  private @Nullable Class<?> last;

  private Representatives(Object root, AccessPath path) {
    this.root = root;
    this.steps = path.steps();
    this.fields = new FieldReader[steps.size()];
    for (int i = 0; i < fields.length; i++) {
      if (steps.get(i) instanceof AccessPath.Field field) {
        fields[i] = LoadedField.readerOf(field.member());
      }
    }
    FieldReader end = fields.length == 0 ? null : fields[fields.length - 1];
    this.endsInOneClass = end != null && hasNoSubtypes(end.type());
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
    if (depth == fields.length) {
      return value.getClass() == last || note(value);
    }
    FieldReader field = fields[depth];
    boolean isLast = depth + 1 == fields.length;
    if (field != null) {
      Object next = LoadedField.follow(field, value);
      return goesOn(next, depth + 1) && !(isLast && next != null && endsInOneClass);
    }
    if (value instanceof Object[] elements) {
      boolean firstWillDo = isLast && hasNoSubtypes(elements.getClass());
      for (Object element : elements) {
        if (!goesOn(element, depth + 1)) {
          return false;
        }
        if (firstWillDo && element != null) {
          break;
        }
      }
    }
    return true;
  }

  /** One value stands for all of such a type, so the search need not touch the others. */
  private static boolean hasNoSubtypes(Class<?> type) {
    return type.isArray()
        ? hasNoSubtypes(type.getComponentType())
        : type.isPrimitive() || Modifier.isFinal(type.getModifiers());
  }
}
