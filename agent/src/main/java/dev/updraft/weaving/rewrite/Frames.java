package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The stack map frames of a method. New ones are derived from those that the compiler wrote, so no
 * common superclass is ever looked up. Locals are listed by slot here, two for a long or a double.
 */
final class Frames {
  static final String OBJECT = "java/lang/Object";

  private final int contextSlot;
  private final boolean present;
  private final List<Object> atEntry;
  private final Map<Block, List<Object>> atBlock = new HashMap<>();

  /** The same as frames list them, with the contexts. Many frames share one list. */
  private final Map<Block, List<Object>> listed = new HashMap<>();

  private int contexts;
  private final MethodFlow flow;
  private @Nullable ArrayTypes inferred;

  /** The method's frames must be expanded. */
  Frames(MethodFlow flow, int classVersion, int contextSlot) {
    MethodNode method = flow.method();
    this.flow = flow;
    this.contextSlot = contextSlot;
    this.present = (classVersion & 0xFFFF) >= Opcodes.V1_6 && !lacksFrames(method);
    AnalyzerAdapter types =
        new AnalyzerAdapter(flow.owner(), method.access, method.name, method.desc, null);
    atEntry = new ArrayList<>(types.locals);
    if (present && !flow.loops().isEmpty()) {
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction.getOpcode() >= 0
            && flow.blockOf(instruction).first() == instruction
            && types.locals != null) {
          atBlock.put(flow.blockOf(instruction), new ArrayList<>(types.locals));
        }
        instruction.accept(types);
      }
    }
  }

  /** Sets how many locals hold contexts. */
  void setContexts(int count) {
    contexts = count;
  }

  /**
   * Whether a block's frame can be copied. It cannot if a local holds an object that is not
   * constructed yet.
   */
  boolean canRepeat(Block block) {
    List<Object> locals = atBlock.get(block);
    if (!present || locals == null) {
      return !present;
    }
    for (Object type : locals) {
      if (type instanceof Label || type.equals(Opcodes.UNINITIALIZED_THIS)) {
        return false;
      }
    }
    return true;
  }

  /**
   * The type of a local at the start of a block, as a frame lists it. In a method without frames
   * every local counts as unset.
   */
  Object type(Block block, int slot) {
    List<Object> locals = atBlock.get(block);
    return locals != null && slot < locals.size() ? locals.get(slot) : Opcodes.TOP;
  }

  /** The locals as a block starts, with these operands. Null if the method has no frames. */
  @Nullable FrameNode at(Block block, Object... stack) {
    if (!present) {
      return null;
    }
    List<Object> locals = listed.get(block);
    if (locals == null) {
      locals = list(Objects.requireNonNull(atBlock.get(block)));
      listed.put(block, locals);
    }
    return frame(locals, stack);
  }

  @Nullable FrameNode atEntry() {
    return present ? frame(list(atEntry)) : null;
  }

  @Nullable FrameNode inHandler() {
    return present ? frame(list(List.of()), "java/lang/Throwable") : null;
  }

  /** Adds the contexts to a frame that the compiler wrote. */
  void extend(FrameNode frame) {
    frame.local = withContexts(frame.local);
  }

  /**
   * Makes each frame of the finished code refer to the one before, if it has the same locals. ASM
   * would do so too, but only on the thread that writes the class, and after it has looked up every
   * type.
   */
  void compress(InsnList code) {
    if (!present) {
      return;
    }
    List<Object> previous = null;
    for (AbstractInsnNode node = code.getFirst(); node != null; node = node.getNext()) {
      if (node instanceof FrameNode frame) {
        if (frame.stack.size() <= 1 && frame.local.equals(previous)) {
          frame.type = frame.stack.isEmpty() ? Opcodes.F_SAME : Opcodes.F_SAME1;
        } else {
          frame.type = Opcodes.F_FULL;
          previous = frame.local;
        }
      }
    }
  }

  /**
   * The descriptor of the array of numbers in a local as a block starts, or null for anything else.
   */
  @Nullable String arrayType(Block block, int slot) {
    if (!present) {
      inferred = inferred == null ? new ArrayTypes(flow) : inferred;
      return inferred.at(block, slot);
    }
    return type(block, slot) instanceof String type && type.startsWith("[") && !type.endsWith(";")
        ? type
        : null;
  }

  private static FrameNode frame(List<Object> locals, Object... stack) {
    FrameNode frame = new FrameNode(Opcodes.F_NEW, 0, new Object[0], stack.length, stack);
    frame.local = locals;
    return frame;
  }

  /** Turns locals by slot into those of a frame, which lists a long or a double once. */
  private List<Object> list(List<Object> slots) {
    List<Object> locals = new ArrayList<>();
    for (int slot = 0; slot < slots.size(); slot += isWide(slots.get(slot)) ? 2 : 1) {
      locals.add(slots.get(slot));
    }
    return withContexts(locals);
  }

  private List<Object> withContexts(List<Object> own) {
    int slots = 0;
    for (Object type : own) {
      slots += isWide(type) ? 2 : 1;
    }
    List<Object> locals = new ArrayList<>(own);
    locals.addAll(Collections.nCopies(contextSlot - slots, Opcodes.TOP));
    locals.addAll(Collections.nCopies(contexts, OBJECT));
    return locals;
  }

  private static boolean isWide(Object type) {
    return type.equals(Opcodes.LONG) || type.equals(Opcodes.DOUBLE);
  }

  /**
   * Whether a method with branches has no frames. Version 50 may leave them out, and the JVM drops
   * those of a class that it does not verify.
   */
  private static boolean lacksFrames(MethodNode method) {
    boolean branches = !method.tryCatchBlocks.isEmpty();
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof FrameNode) {
        return false;
      }
      int opcode = instruction.getOpcode();
      branches |=
          instruction instanceof JumpInsnNode
              || opcode == Opcodes.TABLESWITCH
              || opcode == Opcodes.LOOKUPSWITCH;
    }
    return branches;
  }
}
