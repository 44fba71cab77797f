package dev.updraft.tools.packaging;

import dev.updraft.startup.boot.Sorting;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Redirects each call to a sort of the JDK for which {@link Sorting} has a method. */
final class SortCalls {
  private static final Set<String> REPLACED =
      Stream.of(Sorting.class.getDeclaredMethods())
          .map(method -> method.getName() + Type.getMethodDescriptor(method))
          .collect(Collectors.toSet());

  private SortCalls() {}

  static void redirect(ClassNode type) {
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (instruction instanceof MethodInsnNode call && call.owner.startsWith("java/util/")) {
          String receiver = call.owner.endsWith("List") ? "java/util/List" : call.owner;
          String descriptor =
              call.getOpcode() == Opcodes.INVOKESTATIC
                  ? call.desc
                  : "(L" + receiver + ";" + call.desc.substring(1);
          if (REPLACED.contains(call.name + descriptor)) {
            String owner = Type.getInternalName(Sorting.class);
            method.instructions.set(
                call, new MethodInsnNode(Opcodes.INVOKESTATIC, owner, call.name, descriptor));
          }
        }
      }
    }
  }
}
