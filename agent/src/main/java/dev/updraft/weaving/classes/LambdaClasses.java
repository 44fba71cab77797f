package dev.updraft.weaving.classes;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Rebuilds the hidden class of a lambda, which has no bytes to read.
 *
 * <p>Its constant pool names the method that it calls, and reflection gives the rest. That works
 * for a lambda whenever it was linked: before an attach, or into a CDS archive.
 */
public final class LambdaClasses {
  private static final Set<String> BOXES =
      Set.of(
          "Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double", "Number");
  private static final Set<String> SERIALISATION_CLASSES =
      Set.of("java/lang/invoke/SerializedLambda", "java/io/NotSerializableException");

  private static final String CAPTURE = "arg$";

  private final Classes classes;

  /** Reading a constant pool takes a millisecond, and that of a hidden class never changes. */
  private final ClassValue<List<List<String>>> members =
      new ClassValue<>() {
        @Override
        protected List<List<String>> computeValue(Class<?> type) {
          return JdkInternals.memberReferences(type);
        }
      };

  /** The call in the lambda's method, and whether it boxes or unboxes on the way. */
  record Target(
      String methodName, int kind, Class<?> owner, String name, String descriptor, boolean boxes) {}

  LambdaClasses(Classes classes) {
    this.classes = classes;
  }

  static boolean isLambda(Class<?> type) {
    return type.isHidden() && type.isSynthetic() && type.getName().contains("$$Lambda");
  }

  Optional<Target> target(Class<?> type) {
    List<List<String>> calls = new ArrayList<>();
    boolean boxes = false;
    for (List<String> member : members.get(type)) {
      if (isBoxing(member)) {
        boxes = true;
      } else if (member.get(2).startsWith("(") && !isGeneratedConstructorCall(member)) {
        calls.add(member);
      }
    }
    List<Method> methods = interfaceMethods(type);
    if (calls.size() != 1 || methods.isEmpty()) {
      return Optional.empty();
    }
    List<String> call = calls.get(0);
    Class<?> owner = classes.find(type, call.get(0)).orElse(null);
    MethodCode code =
        owner == null ? null : classes.resolve(owner, call.get(1), call.get(2)).orElse(null);
    if (owner == null || code == null) {
      return Optional.empty();
    }
    return Optional.of(
        new Target(
            methods.get(0).getName(), kindOf(owner, code), owner, call.get(1), call.get(2), boxes));
  }

  private static boolean isBoxing(List<String> member) {
    return member.get(0).startsWith("java/lang/")
        && BOXES.contains(member.get(0).substring("java/lang/".length()))
        && (member.get(1).equals("valueOf") || member.get(1).endsWith("Value"));
  }

  private static boolean isGeneratedConstructorCall(List<String> member) {
    return member.get(1).equals("<init>")
        && (member.get(0).equals("java/lang/Object")
            || SERIALISATION_CLASSES.contains(member.get(0)));
  }

  private static int kindOf(Class<?> owner, MethodCode code) {
    if (code.method().name.equals("<init>")) {
      return Opcodes.H_NEWINVOKESPECIAL;
    }
    if (code.isStatic()) {
      return Opcodes.H_INVOKESTATIC;
    }
    return owner.isInterface() ? Opcodes.H_INVOKEINTERFACE : Opcodes.H_INVOKEVIRTUAL;
  }

  /** The functional method and its bridges. */
  private static List<Method> interfaceMethods(Class<?> type) {
    List<Method> methods = new ArrayList<>();
    for (Method method : type.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers()) && !Modifier.isStatic(method.getModifiers())) {
        methods.add(method);
      }
    }
    return methods;
  }

  /**
   * The variable that a field of a lambda's class holds, or null for any other field. The lambda's
   * body takes the captured values as its first parameters, and has their names if it was compiled
   * with {@code -g}.
   */
  @Nullable String capturedName(Class<?> type, String field) {
    if (!isLambda(type) || !field.startsWith(CAPTURE)) {
      return null;
    }
    int position = Integer.parseInt(field.substring(CAPTURE.length())) - 1;
    int slot = 0;
    for (Field earlier : captures(type).subList(0, position)) {
      slot += Type.getType(earlier.getType()).getSize();
    }
    List<LocalVariableNode> locals =
        target(type)
            .filter(target -> isLambdaBody(target.name()))
            .flatMap(target -> classes.resolve(target.owner(), target.name(), target.descriptor()))
            .map(code -> code.method().localVariables)
            .orElse(List.of());
    for (LocalVariableNode local : locals) {
      if (local.index == slot) {
        return local.name;
      }
    }
    return "captured" + position;
  }

  /** The fields {@code arg$1}, {@code arg$2} and so on, in that order. */
  static List<Field> captures(Class<?> type) {
    List<Field> captures = new ArrayList<>();
    for (Field field : type.getDeclaredFields()) {
      if (field.getName().equals(CAPTURE + (captures.size() + 1))) {
        captures.add(field);
      }
    }
    return captures;
  }

  /**
   * Builds the class's code. A method whose conversions cannot be derived from the constant pool is
   * declared native, so that it is not analysed.
   */
  ClassNode rebuild(Class<?> type) {
    ClassNode node = new ClassNode();
    node.name = Type.getInternalName(type);
    node.superName = "java/lang/Object";
    node.access = type.getModifiers();
    for (Field field : captures(type)) {
      node.visitField(
          field.getModifiers(), field.getName(), Type.getDescriptor(field.getType()), null, null);
    }
    Target target = target(type).orElse(null);
    for (Method declared : interfaceMethods(type)) {
      MethodNode method =
          new MethodNode(
              Opcodes.ACC_PUBLIC,
              declared.getName(),
              Type.getMethodDescriptor(declared),
              null,
              null);
      if (target == null || target.boxes()) {
        method.access |= Opcodes.ACC_NATIVE;
      } else {
        forward(node, method, target);
      }
      node.methods.add(method);
    }
    return node;
  }

  private static void forward(ClassNode node, MethodNode method, Target target) {
    GeneratorAdapter code = new GeneratorAdapter(method, method.access, method.name, method.desc);
    Type owner = Type.getType(target.owner());
    List<Type> wanted = new ArrayList<>(List.of(Type.getArgumentTypes(target.descriptor())));
    Type result = Type.getReturnType(target.descriptor());
    int opcode = Opcodes.INVOKESTATIC;
    if (target.kind() == Opcodes.H_NEWINVOKESPECIAL) {
      code.newInstance(owner);
      code.dup();
      result = owner;
      opcode = Opcodes.INVOKESPECIAL;
    } else if (target.kind() != Opcodes.H_INVOKESTATIC) {
      wanted.add(0, owner);
      opcode = target.owner().isInterface() ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL;
    }
    for (var field : node.fields) {
      code.loadThis();
      code.visitFieldInsn(Opcodes.GETFIELD, node.name, field.name, field.desc);
    }
    Type[] given = code.getArgumentTypes();
    for (int i = 0; i < given.length; i++) {
      code.loadArg(i);
      convert(code, given[i], wanted.get(node.fields.size() + i));
    }
    code.visitMethodInsn(
        opcode,
        owner.getInternalName(),
        target.name(),
        target.descriptor(),
        target.owner().isInterface());
    if (code.getReturnType().getSort() != Type.VOID) {
      convert(code, result, code.getReturnType());
    } else if (result.getSize() > 0) {
      code.visitInsn(result.getSize() == 1 ? Opcodes.POP : Opcodes.POP2);
    }
    code.returnValue();
    method.maxLocals = Type.getArgumentsAndReturnSizes(method.desc) >> 2;
    method.maxStack = 2 * wanted.size() + 2;
  }

  private static void convert(GeneratorAdapter code, Type from, Type to) {
    if (to.getSort() < Type.ARRAY) {
      code.cast(from, to);
    } else if (!from.equals(to)) {
      code.checkCast(to);
    }
  }

  /** Whether a method of this name is one that javac makes of a lambda. */
  public static boolean isLambdaBody(String name) {
    return name.startsWith("lambda$");
  }
}
