package dev.updraft.escape;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/**
 * The private fields whose arrays a class allocates itself and never lets go of:
 *
 * <pre>
 * private final float[] state = new float[n];
 * float[] snapshot() { return state.clone(); }
 * </pre>
 *
 * This is for advice. It does not read nested classes, and the guards decide as the program runs.
 */
public final class PrivateFields {
  private final ClassNode type;
  private final EscapeGraph graph;

  public PrivateFields(ClassNode type) {
    this.type = type;
    this.graph = new EscapeGraph(type);
    for (MethodNode method : type.methods) {
      try {
        new Analyzer<>(new PointsTo(graph, method)).analyze(type.name, method);
      } catch (AnalyzerException invalid) {
        graph.giveUp();
      }
    }
  }

  /** The names of those that a method uses, itself or by calls within the class. */
  public Set<String> usedBy(MethodNode start) {
    Set<String> kept = graph.fieldsThatStay();
    Set<String> used = new TreeSet<>();
    List<MethodNode> reached = new ArrayList<>(List.of(start));
    for (int i = 0; i < reached.size(); i++) {
      for (AbstractInsnNode instruction : reached.get(i).instructions) {
        if (instruction instanceof FieldInsnNode access
            && access.owner.equals(type.name)
            && kept.contains(access.name)) {
          used.add(access.name);
        } else if (instruction instanceof MethodInsnNode call) {
          MethodNode callee = graph.ownMethod(call);
          if (callee != null && !reached.contains(callee)) {
            reached.add(callee);
          }
        }
      }
    }
    return used;
  }
}
