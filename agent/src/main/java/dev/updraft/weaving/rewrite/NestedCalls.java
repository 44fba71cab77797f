package dev.updraft.weaving.rewrite;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;

/**
 * Finds the methods of a class that its nested classes call, from their class files and without
 * loading any. Methods are given by name and descriptor.
 *
 * @param known caches the answers for this loader, so that a class is woven the same each time
 */
record NestedCalls(ClassLoader loader, Map<String, Predicate<String>> known) {
  private static final int CLASS = 7;
  private static final int METHOD_REFERENCE = 10;
  private static final int INTERFACE_METHOD_REFERENCE = 11;

  /** If the file of a nested class cannot be read, any method may be called. */
  Predicate<String> into(ClassNode outer) {
    Predicate<String> called = known.get(outer.name);
    if (called == null) {
      called = search(outer);
      known.put(outer.name, called);
    }
    return called;
  }

  private Predicate<String> search(ClassNode outer) {
    String prefix = outer.name + "$";
    Deque<String> open = new ArrayDeque<>();
    for (InnerClassNode inner : outer.innerClasses) {
      open.add(inner.name);
    }
    Set<String> seen = new HashSet<>();
    Set<String> called = new HashSet<>();
    while (!open.isEmpty()) {
      String nested = open.remove();
      if (nested.startsWith(prefix) && seen.add(nested)) {
        ClassReader file = Supertypes.read(loader, nested);
        if (file == null) {
          return method -> true;
        }
        try {
          scan(file, outer.name, open, called);
        } catch (RuntimeException damaged) {
          return method -> true;
        }
      }
    }
    return called::contains;
  }

  /** Adds the classes that a constant pool names, and its methods of the outer class. */
  private static void scan(
      ClassReader file, String outer, Deque<String> classes, Set<String> methods) {
    char[] buffer = new char[file.getMaxStringLength()];
    for (int item = 1; item < file.getItemCount(); item++) {
      int offset = file.getItem(item);
      int tag = offset == 0 ? 0 : file.readByte(offset - 1);
      if (tag == CLASS) {
        classes.add(file.readUTF8(offset, buffer));
      } else if (tag == METHOD_REFERENCE || tag == INTERFACE_METHOD_REFERENCE) {
        // A nested subclass calls an inherited method under its own name.
        String owner = file.readClass(offset, buffer);
        if (owner.equals(outer) || owner.startsWith(outer + "$")) {
          int member = file.getItem(file.readUnsignedShort(offset + 2));
          methods.add(file.readUTF8(member, buffer) + file.readUTF8(member + 2, buffer));
        }
      }
    }
  }
}
