package dev.updraft.weaving.classes;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Keeps what reflection shows of a class from being lost when the class is retransformed. */
final class ReflectionData {
  private static final String PARAMETERS = "MethodParameters";
  private static final String TYPE_ANNOTATIONS = "RuntimeVisibleTypeAnnotations";

  private ReflectionData() {}

  /**
   * Restores the names and flags of parameters, which JDK 17 leaves out when it rebuilds a class
   * file. The JDK keeps the constant pool, so the names get the indices that they had.
   *
   * @return the completed class file, or null if something would be lost
   */
  static byte @Nullable [] complete(Class<?> type, byte[] bytes) {
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    if (!text.contains(PARAMETERS) && !(type.isRecord() && text.contains(TYPE_ANNOTATIONS))) {
      return bytes;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassNode node = new ClassNode();
    reader.accept(node, 0);
    if (hasAnnotatedComponentType(node)) {
      return null;
    }
    for (MethodNode method : node.methods) {
      if (method.parameters != null) {
        return bytes;
      }
    }
    Map<String, Executable> declared;
    try {
      declared = executables(type);
      for (MethodNode method : node.methods) {
        addParameters(method, declared.get(method.name + method.desc));
      }
    } catch (LinkageError | RuntimeException unreadable) {
      // A signature names a class that is missing, or the attribute is malformed.
      return null;
    }
    ClassWriter writer = new ClassWriter(reader, 0);
    node.accept(writer);
    return writer.toByteArray();
  }

  /**
   * Whether a record component has a type annotation. When a redefinition moves constants, HotSpot
   * corrupts such annotations by updating them as if they had the layout of ordinary ones.
   */
  private static boolean hasAnnotatedComponentType(ClassNode node) {
    return node.recordComponents != null
        && node.recordComponents.stream().anyMatch(part -> part.visibleTypeAnnotations != null);
  }

  private static void addParameters(MethodNode method, @Nullable Executable executable) {
    Parameter[] parameters = executable == null ? null : JdkInternals.parameters(executable);
    for (int i = 0; parameters != null && i < parameters.length; i++) {
      method.visitParameter(JdkInternals.nameOf(parameters[i]), parameters[i].getModifiers());
    }
  }

  private static Map<String, Executable> executables(Class<?> type) {
    Map<String, Executable> declared = new HashMap<>();
    for (Method method : type.getDeclaredMethods()) {
      declared.put(method.getName() + Type.getMethodDescriptor(method), method);
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      declared.put("<init>" + Type.getConstructorDescriptor(constructor), constructor);
    }
    return declared;
  }
}
