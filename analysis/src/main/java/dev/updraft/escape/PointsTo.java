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

/** Follows, through one method, the places that each reference may have come from. */
final class PointsTo extends BasicInterpreter {
  private final EscapeGraph flows;
  private final MethodNode method;

  /** A reference that is known not to come from outside only. */
  private static final class Traced extends BasicValue {
    final Set<Object> places;

    Traced(Set<Object> places) {
      super(Type.getType(Object[].class));
      this.places = places;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Traced traced && traced.places.equals(places);
    }

    @Override
    public int hashCode() {
      return places.hashCode();
    }
  }

  PointsTo(EscapeGraph flows, MethodNode method) {
    super(Opcodes.ASM9);
    this.flows = flows;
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
    // A row shares the fate of its matrix.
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
      MethodNode callee = instruction instanceof MethodInsnNode call ? flows.ownMethod(call) : null;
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
    Set<Object> places = new HashSet<>(places(first));
    places.addAll(places(second));
    return new Traced(places);
  }

  private BasicValue read(AbstractInsnNode instruction, BasicValue plain) {
    return instruction instanceof FieldInsnNode access && plain != null && plain.isReference()
        ? from(flows.placeOf(access))
        : plain;
  }

  private void store(AbstractInsnNode instruction, BasicValue value) {
    Object field = flows.placeOf((FieldInsnNode) instruction);
    places(value).forEach(place -> flows.store(place, field));
  }

  private void pass(BasicValue value, Object to) {
    places(value).forEach(place -> flows.pass(place, to));
  }

  private static BasicValue from(Object place) {
    return new Traced(Set.of(place));
  }

  private static Set<Object> places(BasicValue value) {
    return value instanceof Traced traced ? traced.places : Set.of(EscapeGraph.OUTSIDE);
  }
}
