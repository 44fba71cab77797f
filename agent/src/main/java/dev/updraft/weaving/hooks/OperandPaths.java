package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.MethodCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/**
 * The paths of the references in a callee of a loop, given those of its parameters. It follows
 * copies, casts and reads of fields, and takes no field to change.
 */
final class OperandPaths {
  private final MethodCode code;
  private final @Nullable Frame<BasicValue>[] frames;

  private OperandPaths(MethodCode code, @Nullable Frame<BasicValue>[] frames) {
    this.code = code;
    this.frames = frames;
  }

  /** Returns null if the code cannot be analysed. A receiver counts as the first parameter. */
  static @Nullable OperandPaths of(
      MethodCode code, List<@Nullable ReferencePath> parameters, Classes classes) {
    Map<Integer, @Nullable ReferencePath> bySlot = new HashMap<>();
    int first = code.isStatic() ? 0 : 1;
    if (first == 1) {
      bySlot.put(0, parameters.get(0));
    }
    Type[] types = Type.getArgumentTypes(code.method().desc);
    for (int i = 0, slot = first; i < types.length; slot += types[i++].getSize()) {
      bySlot.put(slot, parameters.get(first + i));
    }
    try {
      return new OperandPaths(
          code,
          new Analyzer<>(new Rules(code.owner(), bySlot, classes))
              .analyze(Type.getInternalName(code.owner()), code.method()));
    } catch (AnalyzerException e) {
      return null;
    }
  }

  /** The path of an instruction's operand, with 0 for the top of the stack, or null. */
  @Nullable ReferencePath operand(AbstractInsnNode user, int belowTop) {
    Frame<BasicValue> frame = frames[code.method().instructions.indexOf(user)];
    return frame != null
            && frame.getStack(frame.getStackSize() - 1 - belowTop) instanceof Known known
        ? known.path
        : null;
  }

  private static final class Known extends BasicValue {
    final ReferencePath path;

    Known(ReferencePath path) {
      super(BasicValue.REFERENCE_VALUE.getType());
      this.path = path;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Known known && known.path.equals(path);
    }

    @Override
    public int hashCode() {
      return path.hashCode();
    }
  }

  private static final class Rules extends BasicInterpreter {
    private final Class<?> owner;
    private final Map<Integer, @Nullable ReferencePath> parameters;
    private final Classes classes;

    Rules(Class<?> owner, Map<Integer, @Nullable ReferencePath> parameters, Classes classes) {
      super(Opcodes.ASM9);
      this.owner = owner;
      this.parameters = parameters;
      this.classes = classes;
    }

    @Override
    public BasicValue newParameterValue(boolean isInstanceMethod, int local, Type type) {
      ReferencePath path = parameters.get(local);
      return path == null ? newValue(type) : new Known(path);
    }

    @Override
    public BasicValue newOperation(AbstractInsnNode instruction) throws AnalyzerException {
      ReferencePath path = field(null, instruction);
      return path == null ? super.newOperation(instruction) : new Known(path);
    }

    @Override
    public BasicValue unaryOperation(AbstractInsnNode instruction, BasicValue value)
        throws AnalyzerException {
      if (instruction.getOpcode() == Opcodes.CHECKCAST) {
        return value;
      }
      ReferencePath path =
          instruction.getOpcode() == Opcodes.GETFIELD && value instanceof Known holder
              ? field(holder.path, instruction)
              : null;
      return path == null ? super.unaryOperation(instruction, value) : new Known(path);
    }

    @Override
    public BasicValue merge(BasicValue old, BasicValue other) {
      return old instanceof Known && !old.equals(other)
          ? BasicValue.REFERENCE_VALUE
          : super.merge(old, other);
    }

    private @Nullable ReferencePath field(
        @Nullable ReferencePath holder, AbstractInsnNode instruction) {
      return instruction instanceof FieldInsnNode read && read.desc.length() > 1
          ? ReferencePath.member(holder, read, owner, classes)
          : null;
    }
  }
}
