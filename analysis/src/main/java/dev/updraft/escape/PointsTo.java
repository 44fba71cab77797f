package dev.updraft.escape;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;

/** Follows, through one method, the nodes that each reference may have come from. */
final class PointsTo extends BasicInterpreter {
  private final EscapeGraph graph;
  private final MethodNode method;

  /** A reference whose possible origins are known. Any other counts as coming from outside. */
  private static final class Traced extends BasicValue {
    final Set<Object> nodes;

    Traced(Set<Object> nodes) {
      super(Type.getType(Object[].class));
      this.nodes = nodes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Traced traced && traced.nodes.equals(nodes);
    }

    @Override
    public int hashCode() {
      return nodes.hashCode();
    }
  }

  PointsTo(EscapeGraph graph, MethodNode method) {
    super(Opcodes.ASM9);
    this.graph = graph;
    this.method = method;
  }

  @Override
  public BasicValue newParameterValue(boolean isInstanceMethod, int slot, Type type) {
    return type.getSort() >= Type.ARRAY
        ? from(new EscapeGraph.Parameter(method, slot))
        : newValue(type);
  }

  @Override
  public BasicValue newOperation(AbstractInsnNode instruction) throws AnalyzerException {
    if (instruction.getOpcode() == Opcodes.ACONST_NULL) {
      return new Traced(Set.of());
    }
    return read(instruction, super.newOperation(instruction));
  }

  @Override
  public BasicValue unaryOperation(AbstractInsnNode instruction, BasicValue value)
      throws AnalyzerException {
    switch (instruction.getOpcode()) {
      case Opcodes.NEWARRAY -> {
        return from(instruction);
      }
      case Opcodes.CHECKCAST -> {
        return value;
      }
      case Opcodes.ARETURN -> pass(value, EscapeGraph.OUTSIDE);
      case Opcodes.PUTSTATIC -> store(instruction, value);
      default -> {}
    }
    return read(instruction, super.unaryOperation(instruction, value));
  }

  @Override
  public BasicValue binaryOperation(AbstractInsnNode instruction, BasicValue left, BasicValue right)
      throws AnalyzerException {
    if (instruction.getOpcode() == Opcodes.PUTFIELD) {
      store(instruction, right);
    }
    // A row escapes exactly when its matrix does, so they are one node.
    return instruction.getOpcode() == Opcodes.AALOAD
        ? left
        : super.binaryOperation(instruction, left, right);
  }

  @Override
  public BasicValue ternaryOperation(
      AbstractInsnNode instruction, BasicValue array, BasicValue index, BasicValue value)
      throws AnalyzerException {
    if (instruction.getOpcode() == Opcodes.AASTORE) {
      pass(array, EscapeGraph.OUTSIDE);
      pass(value, EscapeGraph.OUTSIDE);
    }
    return super.ternaryOperation(instruction, array, index, value);
  }

  @Override
  public BasicValue naryOperation(AbstractInsnNode instruction, List<? extends BasicValue> values)
      throws AnalyzerException {
    if (instruction.getOpcode() == Opcodes.MULTIANEWARRAY) {
      return from(instruction);
    }
    JdkArrayMethod known =
        instruction instanceof MethodInsnNode call ? JdkArrayMethod.of(call) : null;
    if (known != null && known.allocates()) {
      return from(instruction);
    }
    if (known == null) {
      MethodNode callee = instruction instanceof MethodInsnNode call ? graph.ownMethod(call) : null;
      int slot = 0;
      for (BasicValue value : values) {
        pass(value, callee == null ? EscapeGraph.OUTSIDE : new EscapeGraph.Parameter(callee, slot));
        slot += value.getSize();
      }
    }
    return super.naryOperation(instruction, values);
  }

  @Override
  public BasicValue merge(BasicValue first, BasicValue second) {
    boolean traced = first instanceof Traced || second instanceof Traced;
    if (!traced || !first.isReference() || !second.isReference()) {
      return super.merge(first, second);
    }
    Set<Object> nodes = new HashSet<>(nodes(first));
    nodes.addAll(nodes(second));
    return new Traced(nodes);
  }

  private BasicValue read(AbstractInsnNode instruction, BasicValue plain) {
    return instruction instanceof FieldInsnNode access && plain != null && plain.isReference()
        ? from(graph.nodeOf(access))
        : plain;
  }

  private void store(AbstractInsnNode instruction, BasicValue value) {
    Object field = graph.nodeOf((FieldInsnNode) instruction);
    nodes(value).forEach(node -> graph.store(node, field));
  }

  private void pass(BasicValue value, Object to) {
    nodes(value).forEach(node -> graph.pass(node, to));
  }

  private static BasicValue from(Object node) {
    return new Traced(Set.of(node));
  }

  private static Set<Object> nodes(BasicValue value) {
    return value instanceof Traced traced ? traced.nodes : Set.of(EscapeGraph.OUTSIDE);
  }
}
