package dev.updraft.execution.threads;

import dev.updraft.codegen.operators.JvmOperators;
import dev.updraft.ir.PureFunction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/** Writes the methods of a kernel's class, and those that their code asks for. */
final class KernelMethods {
  /** HotSpot compiles no longer method. */
  static final int LONGEST = 8000;

  /** The code of one method. */
  record Body(InstructionAdapter out, KernelVariables.InMethod variables, Type result) {}

  private record Pending(String name, Map<?, Type> parameters, Type result, Consumer<Body> code) {}

  private final KernelVariables variables;
  private final Deque<Pending> pending = new ArrayDeque<>();
  private final Map<PureFunction, String> functions = new HashMap<>();
  private int parts;

  KernelMethods(KernelVariables variables) {
    this.variables = variables;
  }

  void add(String name, Map<?, Type> parameters, Type result, Consumer<Body> code) {
    pending.add(new Pending(name, parameters, result, code));
  }

  /** Adds a method without parameters, and writes a call of it. */
  void callPart(InstructionAdapter caller, Type result, Consumer<Body> code) {
    String name = "part" + parts++;
    add(name, Map.of(), result, code);
    caller.visitVarInsn(Opcodes.ALOAD, 0);
    caller.invokevirtual(KernelVariables.OWNER, name, Type.getMethodDescriptor(result), false);
  }

  String nameOf(PureFunction function) {
    return functions.computeIfAbsent(function, key -> "function" + functions.size());
  }

  /** Writes a call of a function, whose receiver and arguments are on the stack. */
  void call(InstructionAdapter caller, PureFunction function) {
    Type[] parameters =
        function.parameters().stream()
            .map(parameter -> JvmOperators.type(parameter.kind()))
            .toArray(Type[]::new);
    String descriptor =
        Type.getMethodDescriptor(JvmOperators.type(function.result().kind()), parameters);
    caller.invokevirtual(KernelVariables.OWNER, nameOf(function), descriptor, false);
  }

  /** Goes through all methods without writing them, which shows where their values must lie. */
  void rehearse() {
    while (!pending.isEmpty()) {
      write(pending.remove(), new MethodVisitor(Opcodes.ASM9) {});
    }
  }

  /** Returns false, and leaves the class unfinished, if some method is too long. */
  boolean writeTo(ClassWriter type) {
    while (!pending.isEmpty()) {
      Pending method = pending.remove();
      String descriptor =
          Type.getMethodDescriptor(method.result, method.parameters.values().toArray(Type[]::new));
      MethodVisitor code =
          type.visitMethod(Opcodes.ACC_PUBLIC, method.name, descriptor, null, null);
      write(method, code);
      Label end = new Label();
      code.visitLabel(end);
      if (end.getOffset() > LONGEST) {
        return false;
      }
      code.visitMaxs(0, 0);
    }
    return true;
  }

  private void write(Pending method, MethodVisitor code) {
    InstructionAdapter out = new InstructionAdapter(code);
    KernelVariables.InMethod own = variables.new InMethod(method.name, out, method.parameters);
    method.code.accept(new Body(out, own, method.result));
    out.areturn(method.result);
  }
}
