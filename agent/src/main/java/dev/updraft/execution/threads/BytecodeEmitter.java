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
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/** Writes steps in bytecode, much as a Java compiler would, so that the JIT knows the shapes. */
final class BytecodeEmitter {
  /** Where a memory's mask and offset lie, counted from the local of its elements. */
  static final int MASK = 1;

  static final int OFFSET = 2;

  private static final int FEW_STEPS = 24;
  private static final Type OBJECT = Type.getType(Object.class);
  private static final String ATOMIC = Type.getInternalName(AtomicInteger.class);

  private final InstructionAdapter out;
  private final int fault;
  private final int budget;
  private final Set<Memory> copied;
  private final Set<Memory> masked;
  private final Map<Object, Integer> slots = new HashMap<>();
  private int free;

  /** {@code fault} is the local of the last parameter. */
  BytecodeEmitter(InstructionAdapter out, int fault, Set<Memory> copied, Set<Memory> masked) {
    this.out = out;
    this.fault = fault;
    this.budget = fault + 1;
    this.free = fault + 2;
    this.copied = copied;
    this.masked = masked;
  }

  int slot(Memory memory) {
    return slot(memory, OFFSET + 1);
  }

  int slot(Expr expr) {
    return slot(expr, expr.kind().slots());
  }

  private int slot(Object key, int size) {
    Integer known = slots.putIfAbsent(key, free);
    if (known != null) {
      return known;
    }
    free += size;
    return free - size;
  }

  /** The type of the buffer through which the code reaches a memory, if it is not an array. */
  Optional<Type> buffer(Memory memory) {
    if (!(memory.layout() instanceof Layout.DirectBuffer) || copied.contains(memory)) {
      return Optional.empty();
    }
    String name = memory.element().name();
    String type = name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT);
    return Optional.of(Type.getObjectType("java/nio/" + type + "Buffer"));
  }

  void load(Expr expr) {
    out.load(slot(expr), JvmOperators.type(expr.kind()));
  }

  void store(Expr expr) {
    out.store(slot(expr), JvmOperators.type(expr.kind()));
  }

  void constant(Expr constant) {
    switch (constant.kind()) {
      case LONG -> out.lconst(constant.bits());
      case FLOAT -> out.fconst(Arithmetic.asFloat(constant.bits()));
      case DOUBLE -> out.dconst(Arithmetic.asDouble(constant.bits()));
      default -> out.iconst((int) constant.bits());
    }
  }

  void renewBudget() {
    out.iconst(Step.Poll.BUDGET / Step.Poll.INTERVAL);
    out.store(budget, Type.INT_TYPE);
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
      out.load(fault, OBJECT);
      out.iconst(fail.fault());
      out.invokevirtual(ATOMIC, "set", "(I)V", false);
      out.areturn(Type.VOID_TYPE);
    } else if (step instanceof Step.Poll poll) {
      poll(poll);
    } else if (step instanceof Step.Zero zero) {
      char element = zero.memory().element().descriptor();
      out.load(slot(zero.memory()), OBJECT);
      constant(zero.memory().root().pool().constant(zero.memory().element().kind(), 0));
      out.invokestatic("java/util/Arrays", "fill", "([" + element + element + ")V", false);
    }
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
    out.iinc(slot(loop.counter()), 1);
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
    out.load(fault, OBJECT);
    out.invokevirtual(ATOMIC, "getOpaque", "()I", false);
    out.ifeq(calm);
    out.areturn(Type.VOID_TYPE);
    out.mark(calm);
    if (poll.fault() != 0) {
      out.iinc(budget, -1);
      out.load(budget, Type.INT_TYPE);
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
    address(access, slot(memory));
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
    if (access.mode() == Access.Mode.STORE && masked.contains(memory)) {
      address(access, slot(memory) + MASK);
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

  private void address(Step.MemoryAccess access, int array) {
    out.load(array, OBJECT);
    term(access.place().get(0));
    if (access.place().size() == 2) {
      out.aload(OBJECT);
      term(access.place().get(1));
    } else if (copied.contains(access.memory())) {
      out.load(slot(access.memory()) + OFFSET, Type.INT_TYPE);
      out.sub(Type.INT_TYPE);
    }
  }

  private void term(Term term) {
    Expr node = term.node();
    Op op = node.op();
    if (node.isConstant()) {
      constant(node);
    } else if (term.isLeaf()) {
      load(node);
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
