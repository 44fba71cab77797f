package dev.updraft.rewrite;

import dev.updraft.region.Hooks;
import dev.updraft.region.Switches;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The one class of the agent that the application sees. It lies in {@code java.lang}, which every
 * loader and every module can reach, and forwards each call to {@link Hooks} through a subclass in
 * the agent's own loader.
 */
final class Bridge {
  private static final String FRONT = "java/lang/UpdraftBridge";
  private static final String BACK = "dev/updraft/rewrite/BridgeToHooks";
  private static final String FRONT_TYPE = "L" + FRONT + ";";
  private static final String TARGET = "target";
  private static final String SWITCHES = "switches";
  private static final String SWITCHES_TYPE = "[Ljava/lang/Object;";
  private static final String CONSTRUCTOR = "(" + SWITCHES_TYPE + ")V";
  private static final int PUBLIC_STATIC = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC;
  private static final Map<String, String> DESCRIPTORS = descriptors();

  /** The other hooks would make a method's machine code too large for its callers to inline. */
  private static final Set<String> INLINED =
      Set.of("expects", "alarms", "span", "read", "write", "barrier", "retries", "row");

  private static volatile boolean defined;

  private Bridge() {}

  static MethodInsnNode call(String hook) {
    return new MethodInsnNode(
        Opcodes.INVOKESTATIC,
        FRONT,
        hook,
        asCalled(Objects.requireNonNull(DESCRIPTORS.get(hook))),
        false);
  }

  /** The bridge supplies a last parameter that takes the switches. */
  private static String asCalled(String descriptor) {
    return descriptor.replace(SWITCHES_TYPE + ")", ")");
  }

  /** Must run before any woven code does. */
  static void define(MethodHandles.Lookup trusted) {
    if (defined) {
      return;
    }
    byte[] front = front();
    byte[] back = back();
    synchronized (Bridge.class) {
      if (!defined) {
        try {
          trusted.in(Object.class).defineClass(front);
          MethodHandles.lookup()
              .defineClass(back)
              .getConstructor(Object[].class)
              .newInstance((Object) Switches.table());
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(e);
        }
        defined = true;
      }
    }
  }

  private static Map<String, String> descriptors() {
    Map<String, String> descriptors = new HashMap<>();
    for (Method hook : Hooks.class.getDeclaredMethods()) {
      if (Modifier.isPublic(hook.getModifiers())) {
        descriptors.put(hook.getName(), Type.getMethodDescriptor(hook));
      }
    }
    return descriptors;
  }

  private static byte[] front() {
    ClassWriter writer = start(FRONT, "java/lang/Object", Opcodes.ACC_ABSTRACT);
    stable(writer, TARGET, FRONT_TYPE);
    stable(writer, SWITCHES, SWITCHES_TYPE);
    MethodVisitor constructor =
        constructor(writer, "java/lang/Object", "()V", Opcodes.ACC_PROTECTED);
    constructor.visitVarInsn(Opcodes.ALOAD, 1);
    constructor.visitFieldInsn(Opcodes.PUTSTATIC, FRONT, SWITCHES, SWITCHES_TYPE);
    constructor.visitVarInsn(Opcodes.ALOAD, 0);
    constructor.visitFieldInsn(Opcodes.PUTSTATIC, FRONT, TARGET, FRONT_TYPE);
    finish(constructor, "()V");
    for (Map.Entry<String, String> hook : DESCRIPTORS.entrySet()) {
      String descriptor = hook.getValue();
      String virtual = hook.getKey() + "$";
      writer.visitMethod(
          Opcodes.ACC_PROTECTED | Opcodes.ACC_ABSTRACT, virtual, descriptor, null, null);
      String called = asCalled(descriptor);
      MethodVisitor code = writer.visitMethod(PUBLIC_STATIC, hook.getKey(), called, null, null);
      if (!INLINED.contains(hook.getKey())) {
        code.visitAnnotation("Ljdk/internal/vm/annotation/DontInline;", true).visitEnd();
      }
      code.visitFieldInsn(Opcodes.GETSTATIC, FRONT, TARGET, FRONT_TYPE);
      loadArguments(code, called, 0);
      if (!called.equals(descriptor)) {
        code.visitFieldInsn(Opcodes.GETSTATIC, FRONT, SWITCHES, SWITCHES_TYPE);
      }
      code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, FRONT, virtual, descriptor, false);
      finish(code, descriptor);
    }
    return writer.toByteArray();
  }

  private static byte[] back() {
    ClassWriter writer = start(BACK, FRONT, Opcodes.ACC_FINAL);
    finish(constructor(writer, FRONT, CONSTRUCTOR, Opcodes.ACC_PUBLIC), "()V");
    String hooks = Type.getInternalName(Hooks.class);
    for (Map.Entry<String, String> hook : DESCRIPTORS.entrySet()) {
      String descriptor = hook.getValue();
      MethodVisitor code =
          writer.visitMethod(Opcodes.ACC_PROTECTED, hook.getKey() + "$", descriptor, null, null);
      loadArguments(code, descriptor, 1);
      code.visitMethodInsn(Opcodes.INVOKESTATIC, hooks, hook.getKey(), descriptor, false);
      finish(code, descriptor);
    }
    return writer.toByteArray();
  }

  private static ClassWriter start(String name, String parent, int access) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC | access, name, null, parent, null);
    return writer;
  }

  /** The JIT takes such a field for a constant, and so inlines the hooks without a check. */
  private static void stable(ClassWriter writer, String name, String type) {
    writer
        .visitField(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC, name, type, null, null)
        .visitAnnotation("Ljdk/internal/vm/annotation/Stable;", true)
        .visitEnd();
  }

  private static MethodVisitor constructor(
      ClassWriter writer, String parent, String ofParent, int access) {
    MethodVisitor code = writer.visitMethod(access, "<init>", CONSTRUCTOR, null, null);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    loadArguments(code, ofParent, 1);
    code.visitMethodInsn(Opcodes.INVOKESPECIAL, parent, "<init>", ofParent, false);
    return code;
  }

  private static void loadArguments(MethodVisitor code, String descriptor, int firstSlot) {
    int slot = firstSlot;
    for (Type argument : Type.getArgumentTypes(descriptor)) {
      code.visitVarInsn(argument.getOpcode(Opcodes.ILOAD), slot);
      slot += argument.getSize();
    }
  }

  private static void finish(MethodVisitor code, String descriptor) {
    code.visitInsn(Type.getReturnType(descriptor).getOpcode(Opcodes.IRETURN));
    code.visitMaxs(0, 0);
  }
}
