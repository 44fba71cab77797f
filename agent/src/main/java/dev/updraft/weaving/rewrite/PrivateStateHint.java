package dev.updraft.weaving.rewrite;

import dev.updraft.config.Rule;
import dev.updraft.escape.PrivateFields;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.ClassNode;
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
    if (rule.privateState()) {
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
}
