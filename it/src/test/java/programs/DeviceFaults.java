package programs;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * A second agent, which makes a real device fail. Its option is one of:
 *
 * <ul>
 *   <li>{@code launch:3}, for the third launch; {@code any:3}, for the third call of any kind;
 *   <li>{@code launch:3:lost}, for that call and every call after it;
 *   <li>{@code doubles} or {@code exactFloats}, for a device that lacks them.
 * </ul>
 */
public final class DeviceFaults implements ClassFileTransformer, BiConsumer<Class<?>, String> {
  /** Printed on standard error when a fault is injected. */
  public static final String INJECTED = "fault injected into ";

  private static final String HOOK = DeviceFaults.class.getName();
  private static final Set<String> DEVICES =
      Set.of(
          "dev/updraft/backend/opencl/OpenClDevice",
          "dev/updraft/backend/tornado/TornadoCudaDevice");
  private static final Set<String> CALLS =
      Set.of("allocate", "pin", "write", "read", "copy", "zero", "compile", "launch", "finish");
  private static final Map<String, String> OTHER_FORMS =
      Map.of("compileAll", "compile", "launchBeforeOthers", "launch");

  private final String[] plan;
  private final AtomicInteger seen = new AtomicInteger();
  private volatile boolean lost;

  private DeviceFaults(String option) {
    plan = option.split(":", -1);
  }

  public static void premain(String option, Instrumentation instrumentation) {
    DeviceFaults faults = new DeviceFaults(option);
    // The one map that both this loader and the agent's can see.
    System.getProperties().put(HOOK, faults);
    instrumentation.addTransformer(faults);
  }

  @Override
  public void accept(Class<?> device, String call) {
    // Whether that check runs depends on the kernel cache, and the count of calls must not.
    if (Thread.currentThread().getName().equals("updraft-arithmetic-check")) {
      return;
    }
    boolean counted = plan.length > 1 && (plan[0].equals("any") || plan[0].equals(call));
    if (counted && seen.incrementAndGet() == Integer.parseInt(plan[1])) {
      System.err.println(INJECTED + call);
      lost = plan.length > 2;
      throw failure(device);
    }
    if (lost) {
      throw failure(device);
    }
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    boolean info = "dev/updraft/backend/DeviceInfo".equals(name);
    if (!info && (name == null || !DEVICES.contains(name))) {
      return null;
    }
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    ClassVisitor visitor =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String descriptor, String signature, String[] thrown) {
            MethodVisitor code = super.visitMethod(access, method, descriptor, signature, thrown);
            if (info) {
              return method.equals(plan[0]) ? answeringFalse(code) : code;
            }
            String call = OTHER_FORMS.getOrDefault(method, method);
            return CALLS.contains(call) ? hooked(code, name, call) : code;
          }
        };
    new ClassReader(bytes).accept(visitor, 0);
    return writer.toByteArray();
  }

  private static MethodVisitor answeringFalse(MethodVisitor code) {
    return new MethodVisitor(Opcodes.ASM9, code) {
      @Override
      public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        visitInsn(Opcodes.POP);
        visitInsn(Opcodes.ICONST_0);
      }
    };
  }

  private static MethodVisitor hooked(MethodVisitor code, String owner, String call) {
    return new MethodVisitor(Opcodes.ASM9, code) {
      @Override
      public void visitCode() {
        super.visitCode();
        String object = "Ljava/lang/Object;";
        String properties = "()Ljava/util/Properties;";
        visitMethodInsn(
            Opcodes.INVOKESTATIC, "java/lang/System", "getProperties", properties, false);
        visitLdcInsn(HOOK);
        visitMethodInsn(
            Opcodes.INVOKEINTERFACE, "java/util/Map", "get", "(" + object + ")" + object, true);
        visitLdcInsn(Type.getObjectType(owner));
        visitLdcInsn(call);
        String consumer = Type.getInternalName(BiConsumer.class);
        visitMethodInsn(
            Opcodes.INVOKEINTERFACE, consumer, "accept", "(" + object + object + ")V", true);
      }
    };
  }

  private static RuntimeException failure(Class<?> device) {
    try {
      return (RuntimeException)
          Class.forName("dev.updraft.backend.DeviceException", true, device.getClassLoader())
              .getConstructor(String.class)
              .newInstance("the device broke");
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the agent has no DeviceException", e);
    }
  }
}
