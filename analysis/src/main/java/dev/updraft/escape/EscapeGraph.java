package dev.updraft.escape;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Where the arrays of one class go. A place is a private field's name, an allocating instruction, a
 * parameter or {@link #OUTSIDE}. What shares its fate with a place that is outside is outside too.
 */
final class EscapeGraph {
  static final Object OUTSIDE = new Object();

  /** A parameter of one of the class's methods, by its slot. */
  record Parameter(MethodNode method, int slot) {}

  private final ClassNode type;
  private final Set<String> fields = new HashSet<>();
  private final Map<Object, Set<Object>> followers = new HashMap<>();

  EscapeGraph(ClassNode type) {
    this.type = type;
    for (FieldNode field : type.fields) {
      if ((field.access & Opcodes.ACC_PRIVATE) != 0 && field.desc.matches("\\[\\[?.")) {
        fields.add(field.name);
      }
    }
  }

  /** The place that a field instruction reads or writes. */
  Object placeOf(FieldInsnNode access) {
    return access.owner.equals(type.name) && fields.contains(access.name) ? access.name : OUTSIDE;
  }

  @Nullable MethodNode ownMethod(MethodInsnNode call) {
    for (MethodNode method : call.owner.equals(type.name) ? type.methods : List.<MethodNode>of()) {
      if (method.name.equals(call.name)
          && method.desc.equals(call.desc)
          && method.instructions.size() > 0) {
        return method;
      }
    }
    return null;
  }

  /** Arrays from one place get to another, and so escape if those there do. */
  void pass(Object from, Object to) {
    followers.computeIfAbsent(to, place -> new HashSet<>()).add(from);
  }

  /** A field is no more private than what is stored in it. */
  void store(Object from, Object field) {
    pass(from, field);
    pass(field, from instanceof Parameter ? OUTSIDE : from);
  }

  void giveUp() {
    fields.clear();
  }

  Set<String> fieldsThatStay() {
    Set<Object> outside = new HashSet<>(Set.of(OUTSIDE));
    List<Object> open = new ArrayList<>(outside);
    while (!open.isEmpty()) {
      for (Object follower : followers.getOrDefault(open.remove(open.size() - 1), Set.of())) {
        if (outside.add(follower)) {
          open.add(follower);
        }
      }
    }
    Set<String> staying = new HashSet<>(fields);
    staying.removeIf(outside::contains);
    return staying;
  }
}
