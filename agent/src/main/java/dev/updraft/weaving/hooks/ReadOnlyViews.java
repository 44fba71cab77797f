package dev.updraft.weaving.hooks;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The lists that {@code Collections.unmodifiableList} makes, and their iterators. They only pass a
 * call on, so it is as harmless as it would be on the object behind them.
 */
public final class ReadOnlyViews {
  private static final String LIST = "java.util.Collections$UnmodifiableRandomAccessList";
  private static final String ITERATOR = "java.util.Collections$UnmodifiableCollection$1";

  /** The names of their classes. */
  public static final List<String> CLASSES = List.of(LIST, ITERATOR);

  private static volatile @Nullable Fields fields;

  private record Fields(VarHandle list, VarHandle iterator) {}

  private ReadOnlyViews() {}

  /** The class of the object behind a view, or the view's own if that cannot be found out now. */
  static Class<?> classBehind(Object view, WeavingEnvironment environment) {
    Fields known = fields;
    if (known == null) {
      if (!environment.mayWork()) {
        return view.getClass();
      }
      MethodHandles.Lookup trusted = environment.classes.trustedLookup();
      try {
        known =
            new Fields(
                trusted.findVarHandle(Class.forName(LIST), "list", List.class),
                trusted.findVarHandle(Class.forName(ITERATOR), "i", Iterator.class));
        fields = known;
      } catch (ReflectiveOperationException e) {
        return view.getClass();
      }
    }
    Object behind = (view instanceof List ? known.list : known.iterator).get(view);
    return behind.getClass();
  }
}
