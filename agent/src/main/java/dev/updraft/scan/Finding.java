package dev.updraft.scan;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * What the scan learned of one method with loops.
 *
 * @param starts the line of each outermost loop that could be offloaded
 * @param lines all the lines of those loops
 * @param depth the deepest nest that one of them starts
 * @param size how many instructions they hold
 * @param objection why the last loop that was refused stays, or empty
 */
record Finding(
    Method method,
    List<Integer> starts,
    Set<Integer> lines,
    int depth,
    int size,
    String objection) {

  static Finding of(Method method, MethodFlow flow, Judge judge) {
    List<NaturalLoop> accepted = new ArrayList<>();
    String objection = "";
    int depth = 0;
    for (NaturalLoop loop : flow.loops()) {
      if (accepted.stream().noneMatch(outer -> outer.contains(loop.header()))) {
        Optional<String> reason = judge.objection(flow, loop);
        if (reason.isPresent()) {
          objection = reason.get();
          continue;
        }
        accepted.add(loop);
      }
      depth = Math.max(depth, levelsAbove(loop, accepted) + 1);
    }
    Set<Integer> lines = new HashSet<>();
    int size = 0;
    for (NaturalLoop loop : accepted) {
      for (Block block : loop.blocks()) {
        for (AbstractInsnNode instruction : block.instructions()) {
          lines.add(flow.line(instruction));
          size++;
        }
      }
    }
    List<Integer> starts = accepted.stream().map(NaturalLoop::line).toList();
    return new Finding(method, starts, lines, depth, size, objection);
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
