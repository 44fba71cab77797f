package dev.updraft.weaving.hooks;

import dev.updraft.config.ArrayName;
import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells whether marked code must keep its guards at all times, because a promise may have left an
 * array on the device that this code reads or changes. It need not if all that the config promises
 * is constant data, which shows only once each name under {@code resident} has had a value.
 */
final class PromiseGuards {
  private final Set<ArrayName> unresolved = ConcurrentHashMap.newKeySet();
  private volatile boolean forArrays;
  private volatile boolean needed;

  PromiseGuards(Config config, boolean hasPromises) {
    needed = hasPromises;
    boolean others = !config.data().isEmpty();
    for (Rule rule : config.offload()) {
      unresolved.addAll(rule.resident());
      others |= !rule.create().isEmpty() || rule.privateState();
    }
    forArrays = others;
  }

  boolean areNeeded() {
    return needed;
  }

  /** Notes what a name has stood for. Frames that have begun keep what they were told. */
  void resolved(ArrayName name, boolean isArray) {
    if (!forArrays && (isArray || needed)) {
      synchronized (this) {
        unresolved.remove(name);
        forArrays |= isArray;
        needed = forArrays || !unresolved.isEmpty();
      }
    }
  }
}
