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
 * The flow of arrays within one class. A node is a private field's name, an allocating instruction,
 * a parameter or {@link #OUTSIDE}. An array escapes if it can flow to a node that escapes.
 */
final class EscapeGraph {
  static final Object OUTSIDE = new Object();

  /** A parameter of one of the class's methods, by its slot. */
  record Parameter(MethodNode method, int slot) {}

  private final ClassNode type;
  private final Set<String> fields = new HashSet<>();
  private final Map<Object, Set<Object>> sources = new HashMap<>();

  EscapeGraph(ClassNode type) {
    this.type = type;
    for (FieldNode field : type.fields) {
      if ((field.access & Opcodes.ACC_PRIVATE) != 0 && field.desc.matches("\\[\\[?.")) {
        fields.add(field.name);
      }
    }
  }

  /** The node that a field instruction reads or writes. */
  Object nodeOf(FieldInsnNode access) {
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

  /** Records that arrays flow from one node to another, so the first escapes if the second does. */
  void pass(Object from, Object to) {
    sources.computeIfAbsent(to, node -> new HashSet<>()).add(from);
  }

  /** Records a store. The field also escapes if the stored array is known outside the class. */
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
      for (Object source : sources.getOrDefault(open.remove(open.size() - 1), Set.of())) {
        if (outside.add(source)) {
          open.add(source);
        }
      }
    }
    Set<String> staying = new HashSet<>(fields);
    staying.removeIf(outside::contains);
    return staying;
  }
}
