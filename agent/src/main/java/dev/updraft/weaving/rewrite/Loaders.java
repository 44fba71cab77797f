package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.hooks.MethodEntry;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What is known of each class loader, for as long as it lives. */
final class Loaders {
  private final Map<Known, Known> all = new ConcurrentHashMap<>();
  private final ReferenceQueue<ClassLoader> collected = new ReferenceQueue<>();

  /**
   * The record of one loader, and a weak key that compares loaders by identity, whatever their own
   * {@code equals} says.
   */
  static final class Known extends WeakReference<ClassLoader> {
    /** The loader's woven classes, by binary name. */
    final Map<String, WovenClass> classes = new ConcurrentHashMap<>();

    /** The methods of definitions that were replaced, whose code may still run. */
    final Queue<MethodEntry> replaced = new ConcurrentLinkedQueue<>();

    final Map<String, List<String>> supertypes = new ConcurrentHashMap<>();

    final Map<String, Predicate<String>> calledByNested = new ConcurrentHashMap<>();

    private final int hash;

    private Known(ClassLoader loader, @Nullable ReferenceQueue<ClassLoader> queue) {
      super(loader, queue);
      hash = System.identityHashCode(loader);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      ClassLoader loader = get();
      return other == this
          || (loader != null && other instanceof Known known && known.refersTo(loader));
    }

    @Override
    public int hashCode() {
      return hash;
    }

    /** Records that new calls into a class no longer run what was woven into it. */
    synchronized void replace(String binaryName) {
      WovenClass record = classes.remove(binaryName);
      if (record != null) {
        List<MethodEntry> entries = record.entries();
        entries.forEach(entry -> entry.setCurrent(false));
        replaced.addAll(entries);
      }
    }

    void retire() {
      replaced.forEach(MethodEntry::retire);
      for (WovenClass record : classes.values()) {
        record.entries().forEach(MethodEntry::retire);
      }
    }
  }

  Known of(ClassLoader loader) {
    for (Reference<?> gone = collected.poll(); gone != null; gone = collected.poll()) {
      all.remove(gone);
      ((Known) gone).retire();
    }
    Known known = all.get(new Known(loader, null));
    if (known != null) {
      return known;
    }
    Known fresh = new Known(loader, collected);
    known = all.putIfAbsent(fresh, fresh);
    return known == null ? fresh : known;
  }

  @Nullable WovenClass find(@Nullable ClassLoader loader, String binaryName) {
    Known known = loader == null ? null : all.get(new Known(loader, null));
    return known == null ? null : known.classes.get(binaryName);
  }

  List<Known> all() {
    return new ArrayList<>(all.keySet());
  }

  List<WovenClass> classes() {
    List<WovenClass> classes = new ArrayList<>();
    for (Known known : all()) {
      classes.addAll(known.classes.values());
    }
    return classes;
  }
}
