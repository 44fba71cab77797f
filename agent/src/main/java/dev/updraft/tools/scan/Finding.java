package dev.updraft.tools.scan;

import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Refusal;
import dev.updraft.weaving.hooks.StreamPoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * What the scan learned of one method with loops.
 *
 * @param starts the line of each outermost loop that could be offloaded
 * @param lines all the lines of those loops
 * @param depth the depth of the deepest nest that one of them starts
 * @param size how many instructions they hold
 * @param certain whether any of them is accepted whatever objects it meets
 * @param whyRefused the reason why the last refused loop stays on the JVM, or empty
 */
record Finding(
    ScannedMethod method,
    List<Integer> starts,
    Set<Integer> lines,
    int depth,
    int size,
    boolean certain,
    String whyRefused) {

  static Finding of(ScannedMethod method, MethodFlow flow, OffloadCheck check) {
    List<NaturalLoop> accepted = new ArrayList<>();
    String whyRefused = "";
    boolean certain = false;
    int depth = 0;
    for (NaturalLoop loop : flow.loops()) {
      if (accepted.stream().noneMatch(outer -> outer.contains(loop.header()))) {
        Optional<Refusal> refusal = check.refusal(flow, loop);
        if (refusal.isPresent() && !mayYetBeOffloaded(loop, refusal.get())) {
          whyRefused = refusal.get().detail();
          continue;
        }
        certain |= refusal.isEmpty();
        accepted.add(loop);
      }
      depth = Math.max(depth, levelsAbove(loop, accepted) + 1);
    }
    List<Integer> starts = new ArrayList<>(accepted.stream().map(NaturalLoop::line).toList());
    List<AbstractInsnNode> code =
        new ArrayList<>(accepted.stream().flatMap(Finding::code).toList());
    for (AbstractInsnNode instruction : flow.method().instructions) {
      if (instruction instanceof MethodInsnNode call
          && StreamPoint.isStreamLoop(call)
          && !code.contains(call)) {
        starts.add(flow.line(call));
        code.add(call);
      }
    }
    Set<Integer> lines = code.stream().map(flow::line).collect(Collectors.toSet());
    return new Finding(method, starts, lines, depth, code.size(), certain, whyRefused);
  }

  /**
   * Whether a loop that was refused for an unknown receiver may be offloaded at run time. Most such
   * loops are not numeric at all, so it must also store numbers to an array.
   */
  private static boolean mayYetBeOffloaded(NaturalLoop loop, Refusal refusal) {
    return refusal.reason().equals(Refusal.RECEIVER)
        && code(loop)
            .map(AbstractInsnNode::getOpcode)
            .anyMatch(
                op -> op >= Opcodes.IASTORE && op <= Opcodes.SASTORE && op != Opcodes.AASTORE);
  }

  private static Stream<AbstractInsnNode> code(NaturalLoop loop) {
    return loop.blocks().stream().flatMap(block -> block.instructions().stream());
  }

  boolean offloadable() {
    return !starts.isEmpty();
  }

  private static int levelsAbove(NaturalLoop inner, List<NaturalLoop> accepted) {
    int levels = 0;
    for (NaturalLoop loop = inner; loop != null && !accepted.contains(loop); loop = loop.parent()) {
      levels++;
    }
    return levels;
  }
}
