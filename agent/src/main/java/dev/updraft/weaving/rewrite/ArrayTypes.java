package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/**
 * Infers which locals hold arrays of numbers, in a class that is too old to have stack map frames.
 */
final class ArrayTypes {
  private static final BasicValue NULL_VALUE = new BasicValue(BasicInterpreter.NULL_TYPE);

  private final MethodFlow flow;
  private final @Nullable Frame<BasicValue>[] frames;

  /**
   * The method must have passed the same analysis without types, as finding a loop's boundary does.
   */
  ArrayTypes(MethodFlow flow) {
    this.flow = flow;
    try {
      frames = new Analyzer<>(new KeepingArrays()).analyze(flow.owner(), flow.method());
    } catch (AnalyzerException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * The descriptor of the array in a local as a block starts, or null if it may hold something
   * else.
   */
  @Nullable String at(Block block, int slot) {
    Frame<BasicValue> frame = frames[flow.method().instructions.indexOf(block.first())];
    Type type = frame == null ? null : frame.getLocal(slot).getType();
    return isArrayOfNumbers(type) ? String.valueOf(type) : null;
  }

  private static boolean isArrayOfNumbers(@Nullable Type type) {
    return type != null
        && type.getSort() == Type.ARRAY
        && type.getElementType().getSort() != Type.OBJECT;
  }

  private static final class KeepingArrays extends BasicInterpreter {
    KeepingArrays() {
      super(Opcodes.ASM9);
    }

    @Override
    public BasicValue newValue(Type type) {
      if (NULL_TYPE.equals(type)) {
        return NULL_VALUE;
      }
      return isArrayOfNumbers(type) ? new BasicValue(type) : super.newValue(type);
    }

    @Override
    public BasicValue binaryOperation(
        AbstractInsnNode instruction, BasicValue left, BasicValue right) throws AnalyzerException {
      if (instruction.getOpcode() != Opcodes.AALOAD) {
        return super.binaryOperation(instruction, left, right);
      }
      if (left.equals(NULL_VALUE)) {
        return NULL_VALUE;
      }
      return isArrayOfNumbers(left.getType())
          ? newValue(Type.getType(left.getType().getDescriptor().substring(1)))
          : BasicValue.REFERENCE_VALUE;
    }

    @Override
    public BasicValue merge(BasicValue one, BasicValue other) {
      if (one.equals(other) || !one.isReference() || !other.isReference()) {
        return super.merge(one, other);
      }
      return one.equals(NULL_VALUE)
          ? other
          : other.equals(NULL_VALUE) ? one : BasicValue.REFERENCE_VALUE;
    }
  }
}
