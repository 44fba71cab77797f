package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.Classes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * The terminal operations that only put a stream's objects into an array or a list. They run no
 * code of the program's, so it makes no difference that they start once all elements have been
 * computed.
 */
final class ObjectTerminals {
  static final Set<String> NAMES = Set.of("toArray", "toList", "collect");

  private ObjectTerminals() {}

  /**
   * The class that each element must have, or null if the operation is none of these.
   *
   * @param argument the generator or the collector, if the operation has one
   */
  static @Nullable Class<?> elementType(
      Classes classes, boolean hasArgument, @Nullable Object argument) {
    if (argument == null) {
      return hasArgument ? null : Object.class;
    } else if (argument.getClass() == Collectors.toList().getClass()) {
      return isToList((Collector<?, ?, ?>) argument) ? Object.class : null;
    }
    return classes
        .lambda(argument.getClass())
        .flatMap(lambda -> classes.code(lambda.owner(), lambda.name(), lambda.descriptor()))
        .flatMap(code -> madeArray(code.method()).flatMap(name -> classes.find(code.owner(), name)))
        .orElse(null);
  }

  /** The functions of {@code Collectors.toList()} capture nothing, and so exist once. */
  private static boolean isToList(Collector<?, ?, ?> collector) {
    Collector<?, ?, ?> plain = Collectors.toList();
    return collector.supplier().equals(plain.supplier())
        && collector.accumulator().equals(plain.accumulator())
        && collector.finisher().equals(plain.finisher());
  }

  /** The {@code T} of a method that is {@code T[]::new}. */
  private static Optional<String> madeArray(MethodNode method) {
    List<AbstractInsnNode> code =
        Stream.of(method.instructions.toArray()).filter(one -> one.getOpcode() >= 0).toList();
    return code.size() == 3
            && method.desc.startsWith("(I)")
            && code.get(0).getOpcode() == Opcodes.ILOAD
            && code.get(1).getOpcode() == Opcodes.ANEWARRAY
            && code.get(2).getOpcode() == Opcodes.ARETURN
        ? Optional.of(((TypeInsnNode) code.get(1)).desc)
        : Optional.empty();
  }
}
