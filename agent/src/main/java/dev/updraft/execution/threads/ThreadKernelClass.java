package dev.updraft.execution.threads;

import dev.updraft.codegen.Lowering;
import dev.updraft.codegen.Step;
import dev.updraft.codegen.operators.JvmOperators;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refused;
import dev.updraft.schedule.Kernel;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.commons.InstructionAdapter;

/** Writes and loads the class of a {@link ThreadKernel}. */
final class ThreadKernelClass {
  private static final String NAME = "dev/updraft/generated/Loop";

  /** HotSpot compiles no longer method. */
  private static final int LONGEST_METHOD = 8000;

  private static final int FROM = 1;
  private static final int TO = 2;
  private static final int ARRAYS = 3;
  private static final int NUMBERS = 4;
  private static final int SUMS = 5;
  private static final int SUMS_AT = 6;
  private static final int FAULT = 7;

  private static final Type OBJECT = Type.getType(Object.class);

  private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
  private final InstructionAdapter out;
  private final BytecodeEmitter emitter;

  ThreadKernelClass(Kernel kernel, Lowering lowering, Set<Memory> copied, Set<Memory> masked) {
    String[] interfaces = {Type.getInternalName(ThreadKernel.class)};
    writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, NAME, null, OBJECT.getInternalName(), interfaces);
    constructor();
    String descriptor = Type.getMethodDescriptor(ThreadKernel.class.getMethods()[0]);
    CodeSizeEvaluator size =
        new CodeSizeEvaluator(
            writer.visitMethod(Opcodes.ACC_PUBLIC, "run", descriptor, null, null));
    out = new InstructionAdapter(size);
    emitter = new BytecodeEmitter(out, FAULT, copied, masked);
    List<Step> start =
        lowering.assignments(
            kernel.sums().stream().map(Loop.Carried::result).toList(),
            kernel.sums().stream().map(Loop.Carried::first).toList());
    prologue(lowering, copied, masked);
    emitter.steps(start);
    iterations(kernel.axes().get(0).counter(), lowering.body());
    epilogue(kernel.sums());
    if (size.getMinSize() > LONGEST_METHOD) {
      throw Refused.tooLarge("with its callees it is too long for the JVM to compile");
    }
    out.visitMaxs(0, 0);
  }

  ThreadKernel instantiate() {
    try {
      return new Loader().define(writer.toByteArray()).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private void constructor() {
    InstructionAdapter code =
        new InstructionAdapter(writer.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null));
    code.load(0, OBJECT);
    code.invokespecial(OBJECT.getInternalName(), "<init>", "()V", false);
    code.areturn(Type.VOID_TYPE);
    code.visitMaxs(0, 0);
  }

  private void prologue(Lowering lowering, Set<Memory> copied, Set<Memory> masked) {
    List<Memory> memories = lowering.memories();
    for (int i = 0; i < memories.size(); i++) {
      Memory memory = memories.get(i);
      boolean byRows = memory.layout() instanceof Layout.Rows && !copied.contains(memory);
      String type = (byRows ? "[[" : "[") + memory.element().descriptor();
      array(
          2 * i,
          emitter.buffer(memory).map(Type::getDescriptor).orElse(type),
          emitter.slot(memory));
      if (masked.contains(memory)) {
        array(2 * i + 1, "[B", emitter.slot(memory) + BytecodeEmitter.MASK);
      }
      if (copied.contains(memory)) {
        number(i, Kind.INT);
        out.store(emitter.slot(memory) + BytecodeEmitter.OFFSET, Type.INT_TYPE);
      }
    }
    int index = memories.size();
    for (Expr argument : lowering.arguments()) {
      number(index++, argument.kind());
      emitter.store(argument);
    }
    for (Expr variable : lowering.variables()) {
      emitter.constant(variable.like(0));
      emitter.store(variable);
    }
  }

  private void array(int index, String descriptor, int slot) {
    out.load(ARRAYS, OBJECT);
    out.iconst(index);
    out.aload(OBJECT);
    out.checkcast(Type.getType(descriptor));
    out.store(slot, OBJECT);
  }

  private void number(int index, Kind kind) {
    out.load(NUMBERS, OBJECT);
    out.iconst(index);
    out.aload(Type.LONG_TYPE);
    if (kind.slots() == 1) {
      out.cast(Type.LONG_TYPE, Type.INT_TYPE);
    }
    if (kind.isFloating()) {
      JvmOperators.emit(out, Op.FROM_BITS, kind == Kind.FLOAT ? Kind.INT : Kind.LONG);
    }
  }

  private void iterations(Expr counter, List<Step> body) {
    Label test = new Label();
    Label end = new Label();
    out.load(FROM, Type.INT_TYPE);
    emitter.store(counter);
    out.mark(test);
    emitter.load(counter);
    out.load(TO, Type.INT_TYPE);
    out.ificmpge(end);
    emitter.renewBudget();
    emitter.steps(body);
    out.iinc(emitter.slot(counter), 1);
    out.goTo(test);
    out.mark(end);
  }

  private void epilogue(List<Loop.Carried> sums) {
    for (int i = 0; i < sums.size(); i++) {
      Expr result = sums.get(i).result();
      out.load(SUMS, OBJECT);
      out.load(SUMS_AT, Type.INT_TYPE);
      out.iconst(i);
      out.add(Type.INT_TYPE);
      emitter.load(result);
      if (result.kind().isFloating()) {
        JvmOperators.emit(out, Op.TO_BITS, result.kind());
      }
      if (result.kind().slots() == 1) {
        out.cast(Type.INT_TYPE, Type.LONG_TYPE);
      }
      out.astore(Type.LONG_TYPE);
    }
    out.areturn(Type.VOID_TYPE);
  }

  /** Each class has its own loader, so that it is unloaded when its plan is dropped. */
  private static final class Loader extends ClassLoader {
    Loader() {
      super(ThreadKernel.class.getClassLoader());
    }

    Class<? extends ThreadKernel> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length).asSubclass(ThreadKernel.class);
    }
  }
}
