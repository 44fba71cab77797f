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
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/**
 * The data that an object under {@code resident} reaches: arrays of numbers, buffers and segments,
 * through fields, arrays of objects and the JDK's collections.
 */
final class ReachedData {
  /** The search ends here, since an object may lead on to much of the program. */
  private static final int MOST_OBJECTS = 1 << 20;

  /** An object that has been searched, and how many launches have named it since. */
  private static final class Searched extends IdentityTable.Entry {
    int uses;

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
   * Keeps on the device all that an object reaches. Returns false if it was searched and has no
   * data. A search takes far longer than a launch, so it is repeated ever more rarely, which is
   * enough to find what the program has added.
   */
  boolean keep(Object root, Scope scope) {
    if (!scope.promises().expectsLaunches() || !isDue(root)) {
      return true;
    }
    boolean found = false;
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> open = new ArrayDeque<>(List.of(root));
    while (!open.isEmpty() && seen.size() < MOST_OBJECTS) {
      Object next = open.remove();
      if (seen.add(next)) {
        found |= visit(next, scope, open);
      }
    }
    return found;
  }

  private synchronized boolean isDue(Object root) {
    Searched entry = searched.find(root);
    if (entry == null) {
      if (++remembered > MOST_REMEMBERED) {
        searched.clear();
        remembered = 1;
      }
      entry = new Searched(root);
      searched.add(entry);
    }
    int uses = entry.uses++;
    return uses == 0
        || (Integer.bitCount(uses) == 1 && Integer.numberOfTrailingZeros(uses) % 4 == 0);
  }

  /** Keeps an object if it is data, and else adds what it refers to. */
  private boolean visit(Object value, Scope scope, Deque<Object> open) {
    if (ArrayShapes.canReside(value)) {
      scope.promises().keep(value, Promise.CONSTANT);
      return true;
    }
    if (isJdks(value) && (value instanceof Buffer || NativeMemory.isSegment(value))) {
      return keepBufferOrSegment(value, scope);
    }
    if (value instanceof Object[] elements) {
      for (Object element : elements) {
        add(element, open);
      }
    } else if (!isJdks(value) || value.getClass().getPackageName().startsWith("java.util")) {
      addFields(value, open);
    }
    return false;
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
