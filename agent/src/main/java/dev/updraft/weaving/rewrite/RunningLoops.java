package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.MethodCode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds the frames that rewriting a class would slow down. HotSpot interprets such a frame to its
 * end, which matters if its method has a loop.
 */
final class RunningLoops {
  private final Class<?> type;
  private final Set<String> names = new HashSet<>();
  private final Set<String> keys = new HashSet<>();

  RunningLoops(Class<?> type, Classes classes) {
    this.type = type;
    for (MethodCode code : classes.methods(type, name -> true)) {
      MethodNode method = code.method();
      if (LoopScan.hasLoop(method)) {
        names.add(method.name);
        keys.add(method.name + method.desc);
      }
    }
  }

  boolean onThisThread() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.filter(frame -> frame.getDeclaringClass() == type).toList())
        .stream()
        .anyMatch(frame -> keys.contains(frame.getMethodName() + frame.getDescriptor()));
  }

  /** Their frames have no descriptors, so a method with a loop counts for all of its name. */
  boolean onOtherThreads() {
    return !names.isEmpty()
        && Thread.getAllStackTraces().entrySet().stream()
            .filter(stack -> stack.getKey() != Thread.currentThread())
            .flatMap(stack -> Arrays.stream(stack.getValue()))
            .anyMatch(
                frame ->
                    frame.getClassName().equals(type.getName())
                        && names.contains(frame.getMethodName()));
  }
}
