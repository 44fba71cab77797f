package programs.agents;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Another agent. It counts the calls of {@code of} and the stores to arrays, looks at an array
 * after each call of {@code sweep}, and replaces the constant 77 without adding to the constant
 * pool.
 */
public final class Tampering implements ClassFileTransformer {
  public static Instrumentation instrumentation;
  public static int[] watched = {0};
  public static long calls;
  public static long seen;

  private static final String SELF = Type.getInternalName(Tampering.class);

  private final boolean counts;

  public Tampering(boolean counts) {
    this.counts = counts;
  }

  /** The option says which transformer to add at once: capable, incapable or none. */
  public static void premain(String option, Instrumentation given) {
    instrumentation = given;
    if (!option.equals("none")) {
      given.addTransformer(new Tampering(true), option.equals("capable"));
    }
  }

  public static void agentmain(String option, Instrumentation given) {
    premain(option, given);
  }

  public static void count() {
    calls++;
  }

  public static void look() {
    seen = seen * 31 + watched[0]++;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    return name != null && name.startsWith("programs/agents/Tampered$") ? change(bytes) : null;
  }

  public byte[] change(byte[] bytes) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return new Changes(
                super.visitMethod(access, name, descriptor, signature, exceptions), name);
          }
        },
        0);
    return writer.toByteArray();
  }

  private final class Changes extends MethodVisitor {
    private final String method;

    Changes(MethodVisitor out, String method) {
      super(Opcodes.ASM9, out);
      this.method = method;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      callIf(method.equals("of"), "count");
    }

    @Override
    public void visitInsn(int opcode) {
      super.visitInsn(opcode);
      callIf(opcode == Opcodes.LASTORE, "count");
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
      super.visitIntInsn(opcode, operand == 77 ? 78 : operand);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      callIf(name.equals("sweep"), "look");
    }

    private void callIf(boolean wanted, String name) {
      if (wanted && counts) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, SELF, name, "()V", false);
      }
    }
  }
}
