package dev.updraft.tools.packaging;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Writes the class that the JVM would generate for a lambda or a method reference. The class joins
 * the nest of the one that holds the lambda, so it may call the private method with the body.
 *
 * <p>It has no static initialiser, since a stack overflow in one would disable the class for good.
 */
final class LambdaExpansion {
  private static final String FACTORY = "create";
  private static final String INSTANCE = "instance";
  private static final Type OBJECT = Type.getType(Object.class);

  private final ClassNode lambda = new ClassNode();
  private final InvokeDynamicInsnNode call;
  private final Type self;
  private final Type[] captured;
  private final Method constructor;

  private LambdaExpansion(String name, InvokeDynamicInsnNode call) {
    this.call = call;
    self = Type.getObjectType(name);
    captured = Type.getArgumentTypes(call.desc);
    constructor = new Method("<init>", Type.VOID_TYPE, captured);
    String[] interfaces = {Type.getReturnType(call.desc).getInternalName()};
    int access = ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC;
    lambda.visit(Opcodes.V17, access, name, null, OBJECT.getInternalName(), interfaces);
    writeConstructor();
    writeFactory();
    writeMethod();
  }

  /** Changes the classes, which must be whole nests, and adds one for each lambda. */
  static void expand(Map<String, ClassNode> classes) {
    for (ClassNode type : List.copyOf(classes.values())) {
      ClassNode host =
          type.nestHostClass == null
              ? type
              : Objects.requireNonNull(classes.get(type.nestHostClass));
      // Older class files have no nests.
      if (type.version >= Opcodes.V11) {
        expand(type, host).forEach(lambda -> classes.put(lambda.name, lambda));
      }
    }
  }

  private static List<ClassNode> expand(ClassNode type, ClassNode host) {
    List<ClassNode> lambdas = new ArrayList<>();
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        // Serializable lambdas have another bootstrap method, and are left to the JVM.
        if (instruction instanceof InvokeDynamicInsnNode call
            && call.bsm.getName().equals("metafactory")) {
          String name = type.name + "$$Function" + lambdas.size();
          ClassNode lambda = new LambdaExpansion(name, call).lambda;
          lambda.visitNestHost(host.name);
          host.visitNestMember(name);
          lambdas.add(lambda);
          method.instructions.set(
              call, new MethodInsnNode(Opcodes.INVOKESTATIC, name, FACTORY, call.desc));
        }
      }
    }
    return lambdas;
  }

  private void writeConstructor() {
    GeneratorAdapter code = begin(ACC_PRIVATE, constructor);
    code.loadThis();
    code.invokeConstructor(OBJECT, Method.getMethod("void <init>()"));
    for (int i = 0; i < captured.length; i++) {
      lambda.visitField(ACC_PRIVATE | ACC_FINAL, field(i), captured[i].getDescriptor(), null, null);
      code.loadThis();
      code.loadArg(i);
      code.putField(self, field(i), captured[i]);
    }
    code.returnValue();
  }

  /** A lambda that captures nothing is made once, or a few times if threads race. */
  private void writeFactory() {
    GeneratorAdapter code = begin(ACC_STATIC, new Method(FACTORY, call.desc));
    if (captured.length == 0) {
      lambda.visitField(ACC_PRIVATE | ACC_STATIC, INSTANCE, self.getDescriptor(), null, null);
      var absent = code.newLabel();
      code.getStatic(self, INSTANCE, self);
      code.dup();
      code.ifNull(absent);
      code.returnValue();
      code.mark(absent);
      code.getDelegate().visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {lambda.name});
      code.pop();
    }
    code.newInstance(self);
    code.dup();
    code.loadArgs();
    code.invokeConstructor(self, constructor);
    if (captured.length == 0) {
      code.dup();
      code.putStatic(self, INSTANCE, self);
    }
    code.returnValue();
  }

  private void writeMethod() {
    Type erased = (Type) call.bsmArgs[0];
    Handle target = (Handle) call.bsmArgs[1];
    Type instantiated = (Type) call.bsmArgs[2];
    Type owner = Type.getObjectType(target.getOwner());
    boolean constructs = target.getTag() == Opcodes.H_NEWINVOKESPECIAL;
    List<Type> parameters = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));

    GeneratorAdapter code = begin(ACC_PUBLIC, new Method(call.name, erased.getDescriptor()));
    if (constructs) {
      code.newInstance(owner);
      code.dup();
    } else if (target.getTag() != Opcodes.H_INVOKESTATIC) {
      parameters.add(0, owner);
    }
    for (int i = 0; i < captured.length; i++) {
      code.loadThis();
      code.getField(self, field(i), captured[i]);
    }
    for (int i = 0; i < erased.getArgumentCount(); i++) {
      Type given = instantiated.getArgumentTypes()[i];
      Type wanted = parameters.get(captured.length + i);
      code.loadArg(i);
      Primitives.convert(code, erased.getArgumentTypes()[i], given);
      // A reference needs no second cast, and its wider type may not be accessible from here.
      if (Primitives.isPrimitive(given) || Primitives.isPrimitive(wanted)) {
        Primitives.convert(code, given, wanted);
      }
    }
    code.visitMethodInsn(
        opcode(target),
        target.getOwner(),
        target.getName(),
        target.getDesc(),
        target.isInterface());
    Type result = constructs ? owner : Type.getReturnType(target.getDesc());
    Primitives.convert(code, result, erased.getReturnType());
    code.returnValue();
  }

  /** Within a nest, a private method is called like any other. */
  private static int opcode(Handle target) {
    return switch (target.getTag()) {
      case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
      case Opcodes.H_NEWINVOKESPECIAL -> Opcodes.INVOKESPECIAL;
      default -> target.isInterface() ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL;
    };
  }

  private GeneratorAdapter begin(int access, Method method) {
    return new GeneratorAdapter(access, method, null, null, lambda);
  }

  private static String field(int index) {
    return "captured" + index;
  }
}
