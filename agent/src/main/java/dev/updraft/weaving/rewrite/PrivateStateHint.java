package dev.updraft.weaving.rewrite;

import dev.updraft.config.Rule;
import dev.updraft.escape.PrivateFields;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** Tells for which marked methods of a class {@code private-state} would keep arrays resident. */
public final class PrivateStateHint {
  private final ClassNode type;
  private @Nullable PrivateFields fields;

  public PrivateStateHint(ClassNode type) {
    this.type = type;
  }

  /** Returns the hint as a line of feedback, if there is one for this method. */
  public Optional<String> of(MethodNode method, Rule rule) {
    if (rule.privateState() || !hasPrivateArrays()) {
      return Optional.empty();
    }
    if (fields == null) {
      fields = new PrivateFields(type);
    }
    Set<String> names = fields.usedBy(method);
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "  'private-state: true' would keep "
                + String.join(", ", names)
                + " on the device between calls");
  }

  /** The escape analysis reads every method of the class, while the program waits for it. */
  private boolean hasPrivateArrays() {
    for (FieldNode field : type.fields) {
      if ((field.access & Opcodes.ACC_PRIVATE) != 0 && field.desc.startsWith("[")) {
        return true;
      }
    }
    return false;
  }
}
