package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weaving.hooks.HookPoint;
import dev.updraft.weaving.hooks.LoopPoint;
import dev.updraft.weaving.hooks.WovenMethod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** A method while it is being woven: its original shape, and the points that it has got so far. */
final class MethodBody {
  final ClassNode owner;
  final MethodNode method;
  final MethodFlow flow;
  final Frames frames;
  final WovenMethod.Source source;
  final List<HookPoint> points = new ArrayList<>();

  /** The local that holds the method's context. One for each depth of loops follows it. */
  final int contextSlot;

  /** The nodes as they were. */
  final AbstractInsnNode[] original;

  /** In a constructor, the call of {@code super(...)} or {@code this(...)}. */
  final @Nullable AbstractInsnNode superCall;

  private final Map<AbstractInsnNode, LabelNode> allocationLabels = new HashMap<>();
  private final Map<AbstractInsnNode, InsnList> before = new HashMap<>();
  private final Map<AbstractInsnNode, InsnList> after = new HashMap<>();
  private @Nullable GatedLoops loops;
  private boolean keepsThis;
  private final Map<Integer, Integer> pointsByLine = new HashMap<>();

  MethodBody(ClassNode owner, MethodNode method, WovenMethod.Source source) throws CannotWeave {
    this.owner = owner;
    this.method = method;
    this.source = source;
    this.contextSlot = method.maxLocals;
    labelAllocations();
    this.original = method.instructions.toArray();
    this.keepsThis = (method.access & Opcodes.ACC_STATIC) == 0;
    for (int i = 0; i < original.length; i++) {
      keepsThis &=
          !(original[i] instanceof VarInsnNode local
              && local.var == 0
              && local.getOpcode() >= Opcodes.ISTORE);
      if (original[i].getOpcode() == Opcodes.JSR) {
        throw new CannotWeave("subroutine", "it has a finally block that was compiled to jsr");
      }
    }
    this.flow = MethodFlow.of(owner.name, method);
    this.frames = new Frames(flow, owner.version, contextSlot);
    this.superCall = method.name.equals("<init>") ? findSuperCall() : null;
  }

  /** Makes room for the contexts of the loops. It must come before any code is written. */
  void useLoops(GatedLoops chosen) {
    loops = chosen;
    frames.setContexts(1 + chosen.deepest());
  }

  /** The first of the locals in which woven code saves operands. */
  int spillSlot() {
    return contextSlot + 1 + Objects.requireNonNull(loops).deepest();
  }

  /** A snippet that uses the context of a depth of loops, or with 0 that of the method. */
  Snippet snippet(int depth) {
    return new Snippet(contextSlot + depth);
  }

  /** A snippet that uses the context in which an instruction runs. */
  Snippet snippet(AbstractInsnNode instruction) {
    WovenLoop loop = Objects.requireNonNull(loops).around(flow.blockOf(instruction));
    return snippet(loop == null ? 0 : loop.depth());
  }

  /**
   * Whether some version of a block is written with the code that is put around its instructions.
   */
  boolean hasGuardedVersion(Block block) {
    WovenLoop loop = Objects.requireNonNull(loops).around(block);
    return loop == null || loop.versions != WovenLoop.Versions.ORIGINAL;
  }

  boolean loadsThis(AbstractInsnNode instruction) {
    return keepsThis && instruction instanceof VarInsnNode load && load.var == 0;
  }

  String site(NaturalLoop loop) {
    return loop.line() > 0 ? source.site(loop.line()) : source.site(0) + "@" + loop.index();
  }

  int position(AbstractInsnNode node) {
    return flow.position(node);
  }

  boolean isBeforeSuper(AbstractInsnNode instruction) {
    return superCall != null && position(instruction) <= position(superCall);
  }

  /** Puts code after an instruction's labels and frame, and after what was put there earlier. */
  void before(AbstractInsnNode instruction, Snippet snippet) {
    LabelNode label = allocationLabels.get(instruction);
    append(before, label == null ? instruction : label, snippet);
  }

  void after(AbstractInsnNode instruction, Snippet snippet) {
    append(after, instruction, snippet);
  }

  void moveSnippetsBefore(AbstractInsnNode node, InsnList to) {
    move(before.remove(node), to);
  }

  void moveSnippetsAfter(AbstractInsnNode node, InsnList to) {
    move(after.remove(node), to);
  }

  private static void append(
      Map<AbstractInsnNode, InsnList> snippets, AbstractInsnNode node, Snippet snippet) {
    InsnList earlier = snippets.putIfAbsent(node, snippet.code);
    if (earlier != null) {
      earlier.add(snippet.code);
    }
  }

  private static void move(@Nullable InsnList code, InsnList to) {
    if (code != null) {
      to.add(code);
    }
  }

  String site(AbstractInsnNode instruction) {
    return source.site(flow.line(instruction));
  }

  int add(HookPoint point) {
    points.add(point);
    return points.size() - 1;
  }

  /** Returns the index of a point that carries only the instruction's line. */
  int pointAt(AbstractInsnNode instruction) {
    Integer known = pointsByLine.get(flow.line(instruction));
    if (known == null) {
      known = add(new HookPoint(site(instruction)));
      pointsByLine.put(flow.line(instruction), known);
    }
    return known;
  }

  @Nullable LoopPoint enclosingLoop(AbstractInsnNode instruction) {
    WovenLoop loop = Objects.requireNonNull(loops).around(flow.blockOf(instruction));
    return loop == null ? null : loop.point();
  }

  /** The position of the first label, line or frame that belongs to a block. */
  int start(Block block) {
    return block.index() == 0 ? 0 : position(flow.blocks().get(block.index() - 1).last()) + 1;
  }

  /** Whether a node of a type, such as a frame, comes before the first instruction of a block. */
  boolean startsWith(Block block, int nodeType) {
    for (int i = start(block); original[i] != block.first(); i++) {
      if (original[i].getType() == nodeType) {
        return true;
      }
    }
    return false;
  }

  /** The field, if this very class declares it. */
  @Nullable FieldNode ownField(FieldInsnNode access) {
    if (access.owner.equals(owner.name)) {
      for (FieldNode field : owner.fields) {
        if (field.name.equals(access.name) && field.desc.equals(access.desc)) {
          return field;
        }
      }
    }
    return null;
  }

  /**
   * Gives each NEW a label of its own. A frame names an unconstructed object by the offset of its
   * NEW, so no guard may come between that label and the instruction.
   */
  private void labelAllocations() {
    Map<Object, LabelNode> moved = new HashMap<>();
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction.getOpcode() == Opcodes.NEW) {
        LabelNode own = new LabelNode();
        for (AbstractInsnNode at = instruction.getPrevious();
            at != null && at.getOpcode() < 0;
            at = at.getPrevious()) {
          moved.put(at, own);
        }
        method.instructions.insertBefore(instruction, own);
        allocationLabels.put(instruction, own);
      }
    }
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof FrameNode frame && !moved.isEmpty()) {
        frame.local = relabel(frame.local, moved);
        frame.stack = relabel(frame.stack, moved);
      }
    }
  }

  private static List<Object> relabel(List<Object> types, Map<Object, LabelNode> moved) {
    List<Object> relabelled = new ArrayList<>();
    for (Object type : types) {
      LabelNode label = moved.get(type);
      relabelled.add(label == null ? type : label);
    }
    return relabelled;
  }

  /**
   * Finds the call of {@code super(...)} or {@code this(...)}, which is the only constructor call
   * without a matching NEW.
   */
  private AbstractInsnNode findSuperCall() throws CannotWeave {
    List<AbstractInsnNode> found = new ArrayList<>();
    int waiting = 0;
    for (AbstractInsnNode node : original) {
      if (node.getOpcode() == Opcodes.NEW) {
        waiting++;
      } else if (node instanceof MethodInsnNode call && call.name.equals("<init>")) {
        if (waiting == 0) {
          found.add(call);
        } else {
          waiting--;
        }
      } else if (node instanceof FrameNode frame
          && !found.isEmpty()
          && frame.local.contains(Opcodes.UNINITIALIZED_THIS)) {
        found.add(frame);
      }
    }
    if (found.size() != 1) {
      throw new CannotWeave(
          "constructor", "it calls its superclass's constructor in several places");
    }
    return found.get(0);
  }
}
