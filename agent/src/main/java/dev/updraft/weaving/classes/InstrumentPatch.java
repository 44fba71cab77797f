package dev.updraft.weaving.classes;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/**
 * Makes the JDK's implementation of {@link Instrumentation} call {@link InstrumentHook}. No public
 * interface shows a transformer what the agents after it make of a class.
 */
final class InstrumentPatch {
  static final String PATCHED = "sun/instrument/InstrumentationImpl";

  private static final String MANAGER = "sun/instrument/TransformerManager";
  private static final String HOOK = "sun/instrument/UpdraftHook";
  private static final String AGENT = "Ljava/lang/instrument/Instrumentation;";
  private static final String ADD = "(Ljava/lang/instrument/ClassFileTransformer;Z)V";
  private static final String EVENT =
      "Ljava/lang/Module;Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;"
          + "Ljava/security/ProtectionDomain;[B";

  /**
   * The local slot of the parameter {@code isRetransformer}, which follows those in {@link #EVENT}.
   */
  private static final int CAN_RETRANSFORM = 7;

  /** The constructor, {@code addTransformer} and {@code transform} get one call each. */
  private static final int CALLS = 3;

  private InstrumentPatch() {}

  /** Patches the JDK, once in the life of a JVM, and connects the hook to a chain. */
  static void install(Instrumentation agent, TransformerChain chain) {
    try {
      Class<?> patched = Class.forName(PATCHED.replace('/', '.'));
      Set<Module> own = Set.of(InstrumentPatch.class.getModule());
      agent.redefineModule(
          patched.getModule(),
          Set.of(),
          Map.of(),
          Map.of(patched.getPackageName(), own),
          Set.of(),
          Map.of());
      Class<?> hook =
          MethodHandles.privateLookupIn(patched, MethodHandles.lookup()).defineClass(hook());
      set(hook, "starts", chain.starts());
      set(hook, "adds", chain.adds());
      Patcher patcher = new Patcher();
      agent.addTransformer(patcher, true);
      try {
        agent.retransformClasses(patched);
      } finally {
        agent.removeTransformer(patcher);
      }
      if (!patcher.applied) {
        throw new IllegalStateException("this JDK runs class file transformers in an unknown way");
      }
      set(hook, "wraps", chain);
    } catch (ReflectiveOperationException | UnmodifiableClassException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The patched form of the JDK's class, or null if a place to patch is missing from it. */
  static byte @Nullable [] apply(byte[] bytes) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    Calls calls = new Calls(writer);
    reader.accept(calls, 0);
    return calls.added == CALLS ? writer.toByteArray() : null;
  }

  private static void set(Class<?> hook, String name, Object value)
      throws ReflectiveOperationException {
    Field field = hook.getDeclaredField(name);
    field.setAccessible(true);
    field.set(null, value);
  }

  private static byte[] hook() throws IOException {
    String template = Type.getInternalName(InstrumentHook.class);
    Remapper names =
        new Remapper(Opcodes.ASM9) {
          @Override
          public String map(String name) {
            return name.equals(template) ? HOOK : name.startsWith(template) ? MANAGER : name;
          }
        };
    ClassWriter writer = new ClassWriter(0);
    ClassVisitor copy =
        new ClassRemapper(writer, names) {
          @Override
          public void visitNestMember(String member) {}

          @Override
          public void visitInnerClass(String name, String outer, String inner, int access) {}
        };
    try (InputStream in = InstrumentHook.class.getResourceAsStream("InstrumentHook.class")) {
      new ClassReader(Objects.requireNonNull(in).readAllBytes()).accept(copy, 0);
    }
    return writer.toByteArray();
  }

  private static final class Patcher implements ClassFileTransformer {
    volatile boolean applied;

    @Override
    public byte @Nullable [] transform(
        Module module,
        @Nullable ClassLoader loader,
        @Nullable String name,
        @Nullable Class<?> type,
        @Nullable ProtectionDomain domain,
        byte[] bytes) {
      if (!PATCHED.equals(name)) {
        return null;
      }
      byte[] patched = apply(bytes);
      applied = patched != null;
      return patched;
    }
  }

  /** Adds the calls. None needs a branch, so the frames stay as they are. */
  private static final class Calls extends ClassVisitor {
    int added;

    Calls(ClassWriter writer) {
      super(Opcodes.ASM9, writer);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor out = super.visitMethod(access, name, descriptor, signature, exceptions);
      boolean starts = name.equals("<init>");
      boolean adds = name.equals("addTransformer") && descriptor.equals(ADD);
      boolean transforms = name.equals("transform") && descriptor.equals("(" + EVENT + "Z)[B");
      if (!starts && !adds && !transforms) {
        return out;
      }
      return new MethodVisitor(Opcodes.ASM9, out) {
        @Override
        public void visitCode() {
          super.visitCode();
          if (adds) {
            call("adding", "(" + AGENT + "Z)V", 2);
          }
        }

        @Override
        public void visitInsn(int opcode) {
          if (starts && opcode == Opcodes.RETURN) {
            call("started", "(" + AGENT + ")V", 0);
          }
          super.visitInsn(opcode);
        }

        @Override
        public void visitMethodInsn(
            int opcode, String owner, String method, String type, boolean isInterface) {
          if (transforms && owner.equals(MANAGER) && type.equals("(" + EVENT + ")[B")) {
            call("run", "(L" + MANAGER + ";" + EVENT + AGENT + "Z)[B", CAN_RETRANSFORM);
          } else {
            super.visitMethodInsn(opcode, owner, method, type, isInterface);
          }
        }

        @Override
        public void visitMaxs(int stack, int locals) {
          super.visitMaxs(stack + 2, locals);
        }

        /**
         * Calls a hook with the agent and, unless {@code flag} is 0, with the boolean in that slot.
         */
        private void call(String method, String type, int flag) {
          out.visitVarInsn(Opcodes.ALOAD, 0);
          if (flag != 0) {
            out.visitVarInsn(Opcodes.ILOAD, flag);
          }
          out.visitMethodInsn(Opcodes.INVOKESTATIC, HOOK, method, type, false);
          added++;
        }
      };
    }
  }
}
