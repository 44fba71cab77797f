package dev.updraft.tools.report;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A value for each site and name. Beyond a limit all new keys share one value, which bounds the
 * memory.
 */
final class Groups<V> {
  static final int MOST = 10_000;

  /** A site with an array's name, a reason, or nothing. */
  record Key(String site, String name) {}

  private static final Key OTHERS = new Key("(all others)", "");

  private final Map<Key, V> values = new LinkedHashMap<>();
  private final Supplier<V> empty;

  Groups(Supplier<V> empty) {
    this.empty = empty;
  }

  V at(String site, String name) {
    Key key = new Key(site, name);
    boolean fits = values.size() < MOST || values.containsKey(key);
    return values.computeIfAbsent(fits ? key : OTHERS, unused -> empty.get());
  }

  /** In the order in which they first appeared. */
  List<Map.Entry<Key, V>> all() {
    return List.copyOf(values.entrySet());
  }
}
