package dev.updraft.execution.threads;

import static dev.updraft.execution.threads.KernelVariables.OWNER;

import dev.updraft.codegen.Lowering;
import dev.updraft.codegen.Outlining;
import dev.updraft.codegen.Routine;
import dev.updraft.codegen.Step;
import dev.updraft.codegen.operators.JvmOperators;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.PureFunction;
import dev.updraft.ir.Refused;
import dev.updraft.schedule.Kernel;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/**
 * Writes and loads the class of a {@link ThreadKernel}. A large kernel is split into several
 * methods.
 */
final class ThreadKernelClass {
  /**
   * The weights of a method that are tried in turn. C2 needs seconds for a heavier one, and its
   * code is no faster.
   */
  private static final int[] PART_WEIGHTS = {1200, 600, 300};

  private static final int INPUTS_PER_PART = 100;
  private static final Type OBJECT = Type.getType(Object.class);

  /** The parameters of {@link ThreadKernel#run} before the last. */
  private enum Parameter {
    FROM(int.class),
    TO(int.class),
    ARRAYS(Object[].class),
    NUMBERS(long[].class),
    SUMS(long[].class),
    SUMS_AT(int.class);

    private final Class<?> type;

    Parameter(Class<?> type) {
      this.type = type;
    }

    void load(KernelMethods.Body body) {
      body.variables().load(this, Type.getType(type));
    }
  }

  private final Kernel kernel;
  private final Lowering lowering;
  private final BytecodeEmitter.Copies copies;
  private final List<Step> start;
  private final List<Memory> memories;
  private final List<Expr> arguments;

  ThreadKernelClass(Kernel kernel, Lowering lowering, Set<Memory> copied, Set<Memory> masked) {
    this.kernel = kernel;
    this.lowering = lowering;
    copies = new BytecodeEmitter.Copies(copied, masked);
    start =
        lowering.assignments(
            kernel.sums().stream().map(Loop.Carried::result).toList(),
            kernel.sums().stream().map(Loop.Carried::first).toList());
    memories = lowering.memories();
    arguments = lowering.arguments();
  }

  ThreadKernel instantiate() {
    try {
      return new Loader().define(bytes()).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The class file. Throws {@link Refused} if no class has room for the kernel. */
  byte[] bytes() {
    boolean mayFit = Outlining.weight(lowering.body()) <= PART_WEIGHTS[0];
    Optional<byte[]> bytes = mayFit ? write(Integer.MAX_VALUE) : Optional.empty();
    for (int i = 0; i < PART_WEIGHTS.length && bytes.isEmpty(); i++) {
      bytes = write(PART_WEIGHTS[i]);
    }
    return bytes.orElseThrow(() -> Refused.tooLarge("its code does not fit into a class"));
  }

  private Optional<byte[]> write(int weight) {
    KernelVariables variables = new KernelVariables();
    methods(variables, weight).rehearse();
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    String[] interfaces = {Type.getInternalName(ThreadKernel.class)};
    int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL;
    writer.visit(Opcodes.V17, access, OWNER, null, OBJECT.getInternalName(), interfaces);
    variables.declareFields(writer);
    try {
      return methods(variables, weight).writeTo(writer)
          ? Optional.of(writer.toByteArray())
          : Optional.empty();
    } catch (ClassTooLargeException e) {
      return Optional.empty();
    }
  }

  private KernelMethods methods(KernelVariables variables, int weight) {
    KernelMethods methods = new KernelMethods(variables);
    methods.add("<init>", Map.of(), Type.VOID_TYPE, body -> construct(body.out()));
    methods.add("copy", Map.of(), Type.getType(ThreadKernel.class), body -> copy(body.out()));
    Map<Object, Type> parameters = new LinkedHashMap<>();
    for (Parameter parameter : Parameter.values()) {
      parameters.put(parameter, Type.getType(parameter.type));
    }
    parameters.put(BytecodeEmitter.Control.FAULT, BytecodeEmitter.ATOMIC);
    methods.add("run", parameters, Type.VOID_TYPE, body -> run(body, methods, weight));
    for (Routine routine : lowering.routines()) {
      PureFunction function = routine.function();
      Map<Expr, Type> inputs = new LinkedHashMap<>();
      function.parameters().forEach(input -> inputs.put(input, JvmOperators.type(input.kind())));
      methods.add(
          methods.nameOf(function),
          inputs,
          JvmOperators.type(function.result().kind()),
          body -> {
            BytecodeEmitter emitter = new BytecodeEmitter(body, methods, copies);
            emitter.steps(Outlining.fit(routine.steps(), weight));
            emitter.term(routine.result());
          });
    }
    return methods;
  }

  private static void construct(InstructionAdapter out) {
    out.load(0, OBJECT);
    out.invokespecial(OBJECT.getInternalName(), "<init>", "()V", false);
  }

  private static void copy(InstructionAdapter out) {
    out.anew(Type.getObjectType(OWNER));
    out.dup();
    out.invokespecial(OWNER, "<init>", "()V", false);
  }

  private void run(KernelMethods.Body body, KernelMethods methods, int weight) {
    int inputs = memories.size() + arguments.size();
    if (weight == Integer.MAX_VALUE) {
      inputs(body, methods, 0, inputs);
    } else {
      for (int at = 0; at < inputs; at += INPUTS_PER_PART) {
        int from = at;
        int to = Math.min(inputs, at + INPUTS_PER_PART);
        methods.callPart(body.out(), Type.VOID_TYPE, part -> inputs(part, methods, from, to));
      }
    }
    BytecodeEmitter emitter = new BytecodeEmitter(body, methods, copies);
    emitter.steps(Outlining.fit(start, weight));
    iterations(body, emitter, LoopMethods.separate(Outlining.fit(lowering.body(), weight)));
    epilogue(body, emitter);
  }

  /** Fetches some of the memories and arguments, which are numbered in that order. */
  private void inputs(KernelMethods.Body body, KernelMethods methods, int from, int to) {
    BytecodeEmitter emitter = new BytecodeEmitter(body, methods, copies);
    for (int i = from; i < to; i++) {
      if (i >= memories.size()) {
        Expr argument = arguments.get(i - memories.size());
        number(body, i, argument.kind());
        emitter.store(argument);
        continue;
      }
      Memory memory = memories.get(i);
      array(body, 2 * i, memory, emitter.typeOf(memory));
      if (copies.masked().contains(memory)) {
        array(body, 2 * i + 1, new BytecodeEmitter.Mask(memory), BytecodeEmitter.MASK);
      }
      if (copies.copied().contains(memory)) {
        number(body, i, Kind.INT);
        body.variables().store(new BytecodeEmitter.Offset(memory), Type.INT_TYPE);
      }
    }
  }

  private static void array(KernelMethods.Body body, int index, Object key, Type type) {
    Parameter.ARRAYS.load(body);
    body.out().iconst(index);
    body.out().aload(OBJECT);
    body.out().checkcast(type);
    body.variables().store(key, type);
  }

  private static void number(KernelMethods.Body body, int index, Kind kind) {
    InstructionAdapter out = body.out();
    Parameter.NUMBERS.load(body);
    out.iconst(index);
    out.aload(Type.LONG_TYPE);
    if (kind.slots() == 1) {
      out.cast(Type.LONG_TYPE, Type.INT_TYPE);
    }
    if (kind.isFloating()) {
      JvmOperators.emit(out, Op.FROM_BITS, kind == Kind.FLOAT ? Kind.INT : Kind.LONG);
    }
  }

  private void iterations(KernelMethods.Body body, BytecodeEmitter emitter, List<Step> steps) {
    InstructionAdapter out = body.out();
    Expr counter = kernel.axes().get(0).counter();
    Label test = new Label();
    Label end = new Label();
    Parameter.FROM.load(body);
    emitter.store(counter);
    out.mark(test);
    emitter.load(counter);
    Parameter.TO.load(body);
    out.ificmpge(end);
    emitter.renewBudget();
    emitter.steps(steps);
    body.variables().increment(counter, 1);
    out.goTo(test);
    out.mark(end);
  }

  private void epilogue(KernelMethods.Body body, BytecodeEmitter emitter) {
    InstructionAdapter out = body.out();
    for (int i = 0; i < kernel.sums().size(); i++) {
      Expr result = kernel.sums().get(i).result();
      Parameter.SUMS.load(body);
      Parameter.SUMS_AT.load(body);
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
