package dev.updraft.weaving.rewrite;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The methods that an application's own TornadoVM may compile for a device. It reads the bytecode
 * that the JVM runs, and fails on the agent's hooks.
 */
final class TornadoTasks {
  private static final String TORNADO = "uk/ac/manchester/tornado/";
  private static final String API = "L" + TORNADO + "api/";
  private static final boolean PRESENT = isPresent();

  private TornadoTasks() {}

  /**
   * Finds TornadoVM's own methods, the methods that are written as tasks, and those that they call
   * in the same class.
   */
  static Set<MethodNode> in(ClassNode type) {
    if (!PRESENT) {
      return Set.of();
    }
    Deque<MethodNode> open = new ArrayDeque<>();
    for (MethodNode method : type.methods) {
      if (type.name.startsWith(TORNADO) || isTask(method)) {
        open.add(method);
      }
    }
    Set<MethodNode> found = new HashSet<>(open);
    while (!open.isEmpty()) {
      for (AbstractInsnNode instruction : open.remove().instructions) {
        if (instruction instanceof MethodInsnNode call && call.owner.equals(type.name)) {
          for (MethodNode callee : type.methods) {
            if (callee.name.equals(call.name)
                && callee.desc.equals(call.desc)
                && found.add(callee)) {
              open.add(callee);
            }
          }
        }
      }
    }
    return found;
  }

  /** {@link ModuleLayer#findModule} would link a stream and two lambdas at every start. */
  private static boolean isPresent() {
    for (Module module : ModuleLayer.boot().modules()) {
      if (module.getName().equals("tornado.runtime")) {
        return true;
      }
    }
    return false;
  }

  /** A task has a {@code @Parallel} loop, or takes TornadoVM's arrays or kernel context. */
  private static boolean isTask(MethodNode method) {
    return method.desc.contains(API + "KernelContext;")
        || method.desc.contains(API + "types/")
        || hasTornados(method.visibleLocalVariableAnnotations)
        || hasTornados(method.invisibleLocalVariableAnnotations);
  }

  private static boolean hasTornados(@Nullable List<? extends AnnotationNode> annotations) {
    return annotations != null && annotations.stream().anyMatch(each -> each.desc.startsWith(API));
  }
}
