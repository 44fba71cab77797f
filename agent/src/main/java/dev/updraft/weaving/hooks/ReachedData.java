package dev.updraft.weaving.hooks;

import dev.updraft.ir.Kind;
import dev.updraft.ir.Refused;
import dev.updraft.residency.NativeMemory;
import dev.updraft.residency.Promise;
import dev.updraft.residency.scope.Scope;
import dev.updraft.support.IdentityTable;
import dev.updraft.weaving.classes.Classes;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/**
 * The data that an object under {@code resident} or {@code create} reaches: arrays of numbers,
 * buffers and segments, through fields, arrays of objects and the JDK's collections.
 */
final class ReachedData {
  /** The search ends here, since an object may lead on to much of the program. */
  private static final int MOST_OBJECTS = 1 << 20;

  /**
   * A loop may use one row as an array of its own, as with a cache that has a row for each layer.
   * So the rows of a matrix that has at most so many get the promise too.
   */
  private static final int MOST_SEPARATE_ROWS = 256;

  /** An object that has been searched, and how many launches have named it since. */
  private static final class Searched extends IdentityTable.Entry {
    int usesAsResident;
    int usesAsCreated;

    Searched(Object root) {
      super(root, null);
    }

    @Override
    public void collected() {
      // It is in no queue: the table is emptied when it grows.
    }
  }

  private static final int MOST_REMEMBERED = 1024;

  private final Classes classes;
  private final NativeMemory memory;
  private final IdentityTable<Searched> searched = new IdentityTable<>();
  private int remembered;

  ReachedData(Classes classes, NativeMemory memory) {
    this.classes = classes;
    this.memory = memory;
  }

  /**
   * Keeps on the device all that an object reaches, or under {@code create} all its arrays. Returns
   * false if it was searched and has no such data. A search takes far longer than a launch, so it
   * is repeated ever more rarely, which is enough to find what the program has added.
   */
  boolean keep(Object root, Promise promise, Scope scope) {
    if (!scope.promises().expectsLaunches() || !isDue(root, promise)) {
      return true;
    }
    boolean[] found = {false};
    forEach(
        root,
        data -> {
          if (ArrayShapes.canReside(data)) {
            keepWithRows(data, promise, scope);
            found[0] = true;
          } else if (promise == Promise.CONSTANT) {
            found[0] |= keepBufferOrSegment(data, scope);
          }
        });
    return found[0];
  }

  /** Visits each array of numbers, buffer and segment that an object reaches. */
  void forEach(Object root, Consumer<Object> data) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> open = new ArrayDeque<>(List.of(root));
    while (!open.isEmpty() && seen.size() < MOST_OBJECTS) {
      Object next = open.remove();
      if (seen.add(next)) {
        visit(next, data, open);
      }
    }
  }

  private synchronized boolean isDue(Object root, Promise promise) {
    Searched entry = searched.find(root);
    if (entry == null) {
      if (++remembered > MOST_REMEMBERED) {
        searched.clear();
        remembered = 1;
      }
      entry = new Searched(root);
      searched.add(entry);
    }
    int uses = promise == Promise.CREATE ? entry.usesAsCreated++ : entry.usesAsResident++;
    return uses == 0
        || (Integer.bitCount(uses) == 1 && Integer.numberOfTrailingZeros(uses) % 4 == 0);
  }

  /** Passes an object on if it is data, and else adds what it refers to. */
  private void visit(Object value, Consumer<Object> data, Deque<Object> open) {
    if (ArrayShapes.canReside(value)
        || (isJdks(value) && (value instanceof Buffer || NativeMemory.isSegment(value)))) {
      data.accept(value);
    } else if (value instanceof Object[] elements) {
      for (Object element : elements) {
        add(element, open);
      }
    } else if (!isJdks(value) || value.getClass().getPackageName().startsWith("java.util")) {
      addFields(value, open);
    }
  }

  private static void keepWithRows(Object array, Promise promise, Scope scope) {
    scope.promises().keep(array, promise);
    if (array instanceof Object[] rows && rows.length <= MOST_SEPARATE_ROWS) {
      for (Object row : rows) {
        if (row != null) {
          keepWithRows(row, promise, scope);
        }
      }
    }
  }

  private boolean keepBufferOrSegment(Object data, Scope scope) {
    try {
      Object array = memory.arrayOf(data);
      if (array != null) {
        scope.promises().keep(array, Promise.CONSTANT);
      } else {
        scope.views().keep(data, memory.spanOf(data));
      }
      return true;
    } catch (Refused unknownLayout) {
      return false;
    }
  }

  private void addFields(Object holder, Deque<Object> open) {
    if (holder instanceof Thread || holder instanceof ClassLoader || holder instanceof Reference) {
      return;
    }
    for (Class<?> type = holder.getClass(); type != null; type = type.getSuperclass()) {
      ClassNode declaration = classes.declaration(type).orElse(null);
      for (FieldNode field : declaration == null ? List.<FieldNode>of() : declaration.fields) {
        if ((field.access & Opcodes.ACC_STATIC) == 0
            && Kind.ofDescriptor(field.desc.charAt(0)) == Kind.REF) {
          add(
              classes
                  .field(type, field.name, field.desc)
                  .map(one -> one.reference(holder))
                  .orElse(null),
              open);
        }
      }
    }
  }

  private static void add(@Nullable Object value, Deque<Object> open) {
    if (value != null && !(value instanceof String || value instanceof Number)) {
      open.add(value);
    }
  }

  private static boolean isJdks(Object value) {
    return JdkCalls.isJdk(value.getClass());
  }
}
