package dev.updraft.execution.threads;

import dev.updraft.codegen.Step;
import dev.updraft.codegen.Term;
import dev.updraft.codegen.operators.JvmOperators;
import dev.updraft.ir.Access;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.PureFunction;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/** Writes steps in bytecode, much as a Java compiler would, so that the JIT knows the shapes. */
final class BytecodeEmitter {
  /** The values of a kernel that are no expressions. */
  enum Control {
    FAULT,
    BUDGET
  }

  /** Names the array of a memory's mask. The memory itself names its elements. */
  record Mask(Memory memory) {}

  /** Names the index at which a memory's working copy starts. */
  record Offset(Memory memory) {}

  /** The memories that have working copies with an offset, and those that have masks. */
  record Copies(Set<Memory> copied, Set<Memory> masked) {}

  static final Type ATOMIC = Type.getType(AtomicInteger.class);
  static final Type MASK = Type.getType(byte[].class);
  private static final int FEW_STEPS = 24;
  private static final Type OBJECT = Type.getType(Object.class);

  private final InstructionAdapter out;
  private final KernelVariables.InMethod variables;
  private final Type result;
  private final KernelMethods methods;
  private final Copies copies;

  BytecodeEmitter(KernelMethods.Body body, KernelMethods methods, Copies copies) {
    this.out = body.out();
    this.variables = body.variables();
    this.result = body.result();
    this.methods = methods;
    this.copies = copies;
  }

  /** The type of the array or buffer that holds a memory's elements. */
  Type typeOf(Memory memory) {
    boolean byRows = memory.layout() instanceof Layout.Rows && !copies.copied.contains(memory);
    String array = (byRows ? "[[" : "[") + memory.element().descriptor();
    String rows = memory.extents().size() > 1 ? "[" : "";
    return Type.getType(buffer(memory).map(type -> rows + type.getDescriptor()).orElse(array));
  }

  /** The type of the buffer through which the code reaches a memory, if it is not an array. */
  private Optional<Type> buffer(Memory memory) {
    boolean isOffHeap =
        memory.layout() instanceof Layout.DirectBuffer
            || memory.layout() instanceof Layout.NativeSegment;
    if (!isOffHeap || copies.copied.contains(memory)) {
      return Optional.empty();
    }
    String name = memory.element().name();
    String type = name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT);
    return Optional.of(Type.getObjectType("java/nio/" + type + "Buffer"));
  }

  void load(Expr expr) {
    variables.load(expr, JvmOperators.type(expr.kind()));
  }

  void store(Expr expr) {
    variables.store(expr, JvmOperators.type(expr.kind()));
  }

  static void constant(InstructionAdapter out, Kind kind, long bits) {
    switch (kind) {
      case LONG -> out.lconst(bits);
      case FLOAT -> out.fconst(Arithmetic.asFloat(bits));
      case DOUBLE -> out.dconst(Arithmetic.asDouble(bits));
      default -> out.iconst((int) bits);
    }
  }

  void renewBudget() {
    out.iconst(Step.Poll.BUDGET / Step.Poll.INTERVAL);
    variables.store(Control.BUDGET, Type.INT_TYPE);
  }

  void steps(List<Step> steps) {
    steps.forEach(this::step);
  }

  private void step(Step step) {
    if (step instanceof Step.Assign assign) {
      term(assign.value());
      store(assign.target());
    } else if (step instanceof Step.MemoryAccess access && access.fault() != 0) {
      checkedLoad(access);
    } else if (step instanceof Step.MemoryAccess access) {
      access(access);
    } else if (step instanceof Step.If branch) {
      Label end = new Label();
      jump(branch.condition(), false, end);
      steps(branch.steps());
      out.mark(end);
    } else if (step instanceof Step.For loop) {
      repeatPollingIfLong(loop);
    } else if (step instanceof Step.Fail fail) {
      variables.load(Control.FAULT, ATOMIC);
      out.iconst(fail.fault());
      out.invokevirtual(ATOMIC.getInternalName(), "set", "(I)V", false);
      stop();
    } else if (step instanceof Step.Outlined part) {
      call(part);
    } else if (step instanceof Step.Poll poll) {
      poll(poll);
    } else if (step instanceof Step.Zero zero) {
      char element = zero.memory().element().descriptor();
      variables.load(zero.memory(), typeOf(zero.memory()));
      constant(out, zero.memory().element().kind(), 0);
      out.invokestatic("java/util/Arrays", "fill", "([" + element + element + ")V", false);
    }
  }

  /** The method of a part returns whether the thread's work has ended. */
  private void call(Step.Outlined part) {
    methods.callPart(
        out,
        Type.BOOLEAN_TYPE,
        body -> {
          new BytecodeEmitter(body, methods, copies).steps(part.steps());
          body.out().iconst(0);
        });
    if (result.equals(Type.VOID_TYPE) || result.equals(Type.BOOLEAN_TYPE)) {
      Label goesOn = new Label();
      out.ifeq(goesOn);
      stop();
      out.mark(goesOn);
    } else {
      // This is a function, whose steps cannot fail.
      out.pop();
    }
  }

  private void stop() {
    if (result.equals(Type.BOOLEAN_TYPE)) {
      out.iconst(1);
    }
    out.areturn(result);
  }

  /** A poll slows a loop of few steps by a third, and a short run would never reach it. */
  private void repeatPollingIfLong(Step.For loop) {
    List<Step> rest = loop.steps().stream().filter(step -> !(step instanceof Step.Poll)).toList();
    boolean isSmall =
        rest.size() <= FEW_STEPS
            && rest.stream()
                .allMatch(one -> one instanceof Step.Assign || one instanceof Step.MemoryAccess);
    if (!isSmall || rest.size() == loop.steps().size()) {
      loop(loop);
      return;
    }
    Label polling = new Label();
    Label end = new Label();
    term(loop.trips());
    out.iconst(Step.Poll.INTERVAL);
    out.ificmpge(polling);
    loop(new Step.For(loop.counter(), loop.trips(), rest, loop.again()));
    out.goTo(end);
    out.mark(polling);
    loop(loop);
    out.mark(end);
  }

  private void loop(Step.For loop) {
    Label test = new Label();
    Label end = new Label();
    out.iconst(0);
    store(loop.counter());
    out.mark(test);
    load(loop.counter());
    term(loop.trips());
    out.ificmpge(end);
    steps(loop.steps());
    jump(loop.again(), false, end);
    variables.increment(loop.counter(), 1);
    out.goTo(test);
    out.mark(end);
  }

  private void poll(Step.Poll poll) {
    Label calm = new Label();
    Label end = new Label();
    load(poll.counter());
    out.iconst(Step.Poll.INTERVAL - 1);
    out.and(Type.INT_TYPE);
    out.iconst(Step.Poll.INTERVAL - 1);
    out.ificmpne(end);
    variables.load(Control.FAULT, ATOMIC);
    out.invokevirtual(ATOMIC.getInternalName(), "getOpaque", "()I", false);
    out.ifeq(calm);
    stop();
    out.mark(calm);
    if (poll.fault() != 0) {
      variables.increment(Control.BUDGET, -1);
      variables.load(Control.BUDGET, Type.INT_TYPE);
      out.ifge(end);
      step(new Step.Fail(poll.fault()));
    }
    out.mark(end);
  }

  private void checkedLoad(Step.MemoryAccess load) {
    Label start = new Label();
    Label failed = new Label();
    Label end = new Label();
    // Any Throwable is caught: the array may be null, or the heap too full for an exception.
    out.visitTryCatchBlock(start, failed, failed, null);
    out.mark(start);
    access(load);
    out.goTo(end);
    out.mark(failed);
    out.pop();
    step(new Step.Fail(load.fault()));
    out.mark(end);
  }

  private void access(Step.MemoryAccess access) {
    Memory memory = access.memory();
    Type element =
        memory.element() == Element.BOOLEAN
            ? Type.BYTE_TYPE
            : Type.getType(String.valueOf(memory.element().descriptor()));
    variables.load(memory, typeOf(memory));
    address(access);
    Optional<Type> buffer = buffer(memory);
    if (buffer.isPresent()) {
      access(access, buffer.get(), element);
      return;
    }
    switch (access.mode()) {
      case LOAD -> {
        out.aload(element);
        store(access.value().node());
      }
      case STORE -> {
        term(access.value());
        out.astore(element);
      }
      case ADD -> {
        out.dup2();
        out.aload(element);
        term(access.value());
        out.add(element);
        out.astore(element);
      }
    }
    if (access.mode() == Access.Mode.STORE && copies.masked.contains(memory)) {
      variables.load(new Mask(memory), MASK);
      address(access);
      out.iconst(1);
      out.astore(Type.BYTE_TYPE);
    }
  }

  private void access(Step.MemoryAccess access, Type buffer, Type element) {
    String owner = buffer.getInternalName();
    if (access.mode() == Access.Mode.LOAD) {
      out.invokevirtual(owner, "get", Type.getMethodDescriptor(element, Type.INT_TYPE), false);
      store(access.value().node());
    } else {
      term(access.value());
      out.invokevirtual(
          owner, "put", Type.getMethodDescriptor(buffer, Type.INT_TYPE, element), false);
      out.pop();
    }
  }

  /** Goes on from the array on the stack to the row, if any, and the index. */
  private void address(Step.MemoryAccess access) {
    term(access.place().get(0));
    if (access.place().size() == 2) {
      out.aload(OBJECT);
      term(access.place().get(1));
    } else if (copies.copied.contains(access.memory())) {
      variables.load(new Offset(access.memory()), Type.INT_TYPE);
      out.sub(Type.INT_TYPE);
    }
  }

  void term(Term term) {
    Expr node = term.node();
    Op op = node.op();
    PureFunction function = node.function();
    if (node.isConstant()) {
      constant(out, node.kind(), node.bits());
    } else if (term.isLeaf()) {
      load(node);
    } else if (function != null) {
      out.load(0, OBJECT);
      term.operands().forEach(this::term);
      methods.call(out, function);
    } else if (node.kind() == Kind.BOOL) {
      choose(term, () -> out.iconst(1), () -> out.iconst(0));
    } else if (op == null) {
      choose(term.operand(0), () -> term(term.operand(1)), () -> term(term.operand(2)));
    } else {
      term.operands().forEach(this::term);
      JvmOperators.emit(out, op, node.operand(0).kind());
    }
  }

  private void choose(Term condition, Runnable ifTrue, Runnable ifFalse) {
    Label otherwise = new Label();
    Label end = new Label();
    jump(condition, false, otherwise);
    ifTrue.run();
    out.goTo(end);
    out.mark(otherwise);
    ifFalse.run();
    out.mark(end);
  }

  /** Jumps if a condition has this value, and else falls through. */
  private void jump(Term condition, boolean when, Label target) {
    Expr node = condition.node();
    if (node.isConstant()) {
      if (node.isTrue() == when) {
        out.goTo(target);
      }
    } else if (condition.isLeaf()) {
      load(node);
      out.visitJumpInsn(when ? Opcodes.IFNE : Opcodes.IFEQ, target);
    } else if (node.isChoice()) {
      choose(
          condition.operand(0),
          () -> jump(condition.operand(1), when, target),
          () -> jump(condition.operand(2), when, target));
    } else {
      compare(condition, when, target);
    }
  }

  private void compare(Term comparison, boolean when, Label target) {
    comparison.operands().forEach(this::term);
    Op op = comparison.node().op();
    int opcode;
    if (op == Op.EQ) {
      opcode = when ? Opcodes.IFEQ : Opcodes.IFNE;
    } else if (op == Op.LT) {
      opcode = when ? Opcodes.IFLT : Opcodes.IFGE;
    } else {
      opcode = when ? Opcodes.IFLE : Opcodes.IFGT;
    }
    Kind kind = comparison.node().operand(0).kind();
    if (kind == Kind.INT) {
      opcode += Opcodes.IF_ICMPEQ - Opcodes.IFEQ;
    } else {
      JvmOperators.emit(out, Op.CMPG, kind);
    }
    out.visitJumpInsn(opcode, target);
  }
}
