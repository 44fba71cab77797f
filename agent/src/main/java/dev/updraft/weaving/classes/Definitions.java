package dev.updraft.weaving.classes;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The class files that the JVM was given, as the last of the other agents left them.
 *
 * <p>When asked for a class again, the JVM supplies it only as it was before any transformer that
 * can retransform. So the bytes of a class that was changed or redefined are kept here, outside the
 * heap. Of the other classes only the most recent are kept, softly, to avoid asking the JVM.
 */
final class Definitions {
  private static final int MOST_RECENT_BYTES = 2 << 20;

  /**
   * The heap that an entry takes apart from its bytes. Counting it bounds the number of small
   * classes.
   */
  private static final int ENTRY_BYTES = 256;

  /** A definition of which nothing can be known. */
  static final Definition UNKNOWN = new Definition(null);

  /** One class file. */
  static final class Definition {
    private volatile @Nullable SoftReference<byte[]> recent;
    private volatile @Nullable StoredBytes stored;

    private Definition(byte @Nullable [] bytes) {
      recent = bytes == null ? null : new SoftReference<>(bytes);
    }

    /**
     * Returns the bytes, or null if they are unknown, or were not stored and have been collected.
     */
    byte @Nullable [] bytes() {
      SoftReference<byte[]> soft = recent;
      byte[] bytes = soft == null ? null : soft.get();
      StoredBytes lasting = stored;
      return bytes != null || lasting == null ? bytes : lasting.get();
    }

    @Nullable StoredBytes stored() {
      return stored;
    }
  }

  /** A redefinition that the JVM may still carry out or refuse. */
  private record Proposal(Definition definition, int redefinitionsBefore) {}

  /** The classes of one loader, by internal name. */
  private static final class Table {
    final Map<String, Definition> current = new HashMap<>();
    final Map<String, Proposal> proposed = new HashMap<>();
  }

  private record Recent(Table table, String name, Definition definition, int bytes) {}

  /**
   * The tables are keyed by a loader's unnamed module, which lives exactly as long as the loader
   * and cannot override {@code equals}.
   */
  private final Map<Module, Table> tables = new WeakHashMap<>();

  private final Table ofBootLoader = new Table();
  private final Queue<Recent> recents = new ArrayDeque<>();
  private int recentBytes;

  /**
   * Returns a class's definition: null if none is kept, and {@link #UNKNOWN} while the outcome of a
   * redefinition is not known.
   */
  synchronized @Nullable Definition of(Class<?> type) {
    Table table = table(type.getClassLoader());
    String name = nameOf(type);
    return table.proposed.containsKey(name) ? UNKNOWN : table.current.get(name);
  }

  synchronized boolean isPending(Class<?> type) {
    return table(type.getClassLoader()).proposed.containsKey(nameOf(type));
  }

  /**
   * Notes a class that is loading. If two threads offer different bytes under one name, there is no
   * telling which the JVM takes.
   */
  synchronized Definition loading(@Nullable ClassLoader loader, String name, byte[] bytes) {
    Table table = table(loader);
    Definition known = table.current.get(name);
    if (known == null) {
      return addRecent(table, name, bytes);
    }
    if (!Arrays.equals(known.bytes(), bytes)) {
      table.current.put(name, UNKNOWN);
      return UNKNOWN;
    }
    return known;
  }

  /** Records the bytes that the JVM has supplied for a class whose definition was not kept. */
  synchronized Definition supplied(Class<?> type, byte[] bytes) {
    return addRecent(table(type.getClassLoader()), nameOf(type), bytes);
  }

  /**
   * Keeps a definition's bytes, which the caller still holds, for as long as the class has them.
   */
  StoredBytes store(
      @Nullable ClassLoader loader, String name, Definition definition, byte[] bytes) {
    StoredBytes known = definition.stored;
    if (known != null) {
      return known;
    }
    StoredBytes fresh = new StoredBytes(bytes);
    synchronized (this) {
      known = definition.stored;
      if (known != null) {
        return known;
      }
      // Newer classes may have displaced it in the meantime.
      table(loader).current.putIfAbsent(name, definition);
      definition.stored = fresh;
      definition.recent = null;
      return fresh;
    }
  }

  synchronized void markUnknown(@Nullable ClassLoader loader, String name) {
    Table table = table(loader);
    table.current.put(name, UNKNOWN);
    table.proposed.remove(name);
  }

  /** Notes the bytes with which another agent or a debugger is about to redefine a class. */
  Definition propose(Class<?> type, byte[] bytes) {
    Definition definition = new Definition(null);
    definition.stored = new StoredBytes(bytes);
    Proposal proposal = new Proposal(definition, JdkInternals.redefinitions(type));
    synchronized (this) {
      table(type.getClassLoader()).proposed.put(nameOf(type), proposal);
    }
    return definition;
  }

  /**
   * Finds out whether the JVM accepted the last redefinition. Only a transformer of the class may
   * call this: the JVM redefines a class for one thread at a time, so there the last one has surely
   * ended.
   */
  void settle(Class<?> type) {
    int redefinitions = JdkInternals.redefinitions(type);
    synchronized (this) {
      Table table = table(type.getClassLoader());
      Proposal proposal = table.proposed.get(nameOf(type));
      if (proposal != null && redefinitions != proposal.redefinitionsBefore()) {
        table.current.put(nameOf(type), proposal.definition());
      }
      table.proposed.remove(nameOf(type));
    }
  }

  /** Forgets the definitions that the JVM can supply again. */
  synchronized void dropRecent() {
    trim(0);
  }

  private Definition addRecent(Table table, String name, byte[] bytes) {
    Definition definition = new Definition(bytes);
    Recent recent = new Recent(table, name, definition, bytes.length + ENTRY_BYTES);
    trim(MOST_RECENT_BYTES - recent.bytes());
    recents.add(recent);
    recentBytes += recent.bytes();
    table.current.put(name, definition);
    return definition;
  }

  private void trim(int bytes) {
    while (recentBytes > bytes && !recents.isEmpty()) {
      Recent oldest = recents.remove();
      recentBytes -= oldest.bytes();
      if (oldest.definition().stored() == null) {
        oldest.table().current.remove(oldest.name(), oldest.definition());
      }
    }
  }

  private Table table(@Nullable ClassLoader loader) {
    if (loader == null) {
      return ofBootLoader;
    }
    Table table = tables.get(loader.getUnnamedModule());
    if (table == null) {
      table = new Table();
      tables.put(loader.getUnnamedModule(), table);
    }
    return table;
  }

  static String nameOf(Class<?> type) {
    return type.getName().replace('.', '/');
  }
}
