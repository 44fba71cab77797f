package dev.updraft.backend;

import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Rewrites the classes of the libraries that reach a driver, so that they leave the JDK's shared
 * state to the program. A class loader alone does not separate that state.
 *
 * <ul>
 *   <li>Calls to {@code java.util.logging} are dropped, because the first one reads the logging
 *       configuration, which the program may be yet to set.
 *   <li>A thread without a name gets one, because it would use up a number of {@code Thread-N}.
 *   <li>A bundled library also gets its properties from {@link LibraryProperties}, and its native
 *       code from {@link NativeLibraries}.
 * </ul>
 */
public final class LibraryRewriter extends MethodVisitor {
  private static final String LOGGING = "java/util/logging/";
  private static final Set<String> PROPERTY_CALLS =
      Set.of(
          "java/lang/System.getProperty",
          "java/lang/System.setProperty",
          "java/lang/Boolean.getBoolean");

  private final boolean bundled;

  private LibraryRewriter(MethodVisitor next, boolean bundled) {
    super(Opcodes.ASM9, next);
    this.bundled = bundled;
  }

  /** With {@code bundled}, the class is one that the agent's jar carries. */
  public static byte[] rewrite(byte[] classFile, boolean bundled) {
    ClassWriter writer = new ClassWriter(0);
    ClassVisitor methods =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return new LibraryRewriter(
                super.visitMethod(access, name, descriptor, signature, exceptions), bundled);
          }
        };
    new ClassReader(classFile).accept(methods, 0);
    return writer.toByteArray();
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    if (opcode == Opcodes.GETSTATIC && owner.startsWith(LOGGING)) {
      pushZero(Type.getType(descriptor));
    } else {
      super.visitFieldInsn(opcode, owner, name, descriptor);
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    String method = owner + "." + name;
    if (owner.startsWith(LOGGING) && opcode != Opcodes.INVOKESPECIAL) {
      drop(opcode, descriptor);
    } else if ((method + descriptor).equals("java/lang/Thread.<init>(Ljava/lang/Runnable;)V")) {
      super.visitLdcInsn("updraft-library");
      super.visitMethodInsn(
          opcode, owner, name, "(Ljava/lang/Runnable;Ljava/lang/String;)V", false);
    } else if (bundled && PROPERTY_CALLS.contains(method)) {
      String properties = Type.getInternalName(LibraryProperties.class);
      super.visitMethodInsn(opcode, properties, name, descriptor, false);
    } else if (bundled && method.equals("java/lang/System.loadLibrary")) {
      // The library must make the call to load itself, as the JVM checks who the caller is.
      String libraries = Type.getInternalName(NativeLibraries.class);
      super.visitMethodInsn(
          opcode, libraries, "unpack", "(Ljava/lang/String;)Ljava/lang/String;", false);
      super.visitMethodInsn(opcode, owner, "load", descriptor, false);
    } else {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    }
  }

  @Override
  public void visitMaxs(int stack, int locals) {
    // A thread's name takes one more slot.
    super.visitMaxs(stack + 1, locals);
  }

  private void drop(int opcode, String descriptor) {
    Type[] arguments = Type.getArgumentTypes(descriptor);
    for (int i = arguments.length - 1; i >= 0; i--) {
      super.visitInsn(arguments[i].getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
    }
    if (opcode != Opcodes.INVOKESTATIC) {
      super.visitInsn(Opcodes.POP);
    }
    pushZero(Type.getReturnType(descriptor));
  }

  /** No member of {@code java.util.logging} has a floating-point type. */
  private void pushZero(Type type) {
    switch (type.getSort()) {
      case Type.VOID -> {}
      case Type.OBJECT, Type.ARRAY -> super.visitInsn(Opcodes.ACONST_NULL);
      case Type.LONG -> super.visitInsn(Opcodes.LCONST_0);
      default -> super.visitInsn(Opcodes.ICONST_0);
    }
  }
}
