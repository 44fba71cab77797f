package dev.updraft.tools.scan;

import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weaving.hooks.StreamPoint;
import dev.updraft.weaving.rewrite.LoopOperations;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
 * @param refused the loops that stay on the JVM, each before those inside it
 */
record Finding(
    ScannedMethod method,
    List<Integer> starts,
    Set<Integer> lines,
    int depth,
    int size,
    boolean certain,
    List<RefusedLoop> refused) {
  /** A loop that stays, with all its lines. */
  record RefusedLoop(int start, Set<Integer> lines, String why) {}

  static Finding of(ScannedMethod method, MethodFlow flow, OffloadCheck check) {
    List<NaturalLoop> accepted = new ArrayList<>();
    List<RefusedLoop> refused = new ArrayList<>();
    boolean certain = false;
    int depth = 0;
    for (NaturalLoop loop : flow.loops()) {
      if (accepted.stream().noneMatch(outer -> outer.contains(loop.header()))) {
        Optional<OffloadCheck.Obstacle> obstacle = check.obstacle(flow, loop);
        if (obstacle.isPresent() && (obstacle.get().certain() || !isNumeric(loop))) {
          Set<Integer> lines = code(loop).map(flow::line).collect(Collectors.toSet());
          refused.add(new RefusedLoop(loop.line(), lines, obstacle.get().why().detail()));
          continue;
        }
        certain |= obstacle.isEmpty();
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
          && !StreamPoint.collectsObjects(call)
          && !code.contains(call)) {
        starts.add(flow.line(call));
        code.add(call);
      }
    }
    Set<Integer> lines = code.stream().map(flow::line).collect(Collectors.toSet());
    return new Finding(method, starts, lines, depth, code.size(), certain, refused);
  }

  /**
   * Whether a loop computes in floating point or stores numbers to an array. Most loops that call
   * unknown code do neither, and are not worth marking on the chance.
   */
  private static boolean isNumeric(NaturalLoop loop) {
    return code(loop).map(AbstractInsnNode::getOpcode).anyMatch(LoopOperations::isNumeric);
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
