package dev.updraft.tools.tune;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.tools.scan.ClassPath;
import dev.updraft.tools.scan.ClassWalk;
import dev.updraft.tools.scan.JfrProfile;
import dev.updraft.tools.scan.ScannedMethod;
import dev.updraft.weaving.hooks.StreamPoint;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Which loops lie around each line of the sampled methods, as far as their classes can be found.
 */
final class LoopLines {
  private final Map<ScannedMethod, Map<Integer, List<String>>> sites = new HashMap<>();

  /** Reads classes from the class path and the module path that the profile names. */
  static LoopLines read(JfrProfile profile, Path directory) throws IOException {
    List<String> entries = new ArrayList<>();
    for (String entry : profile.property("java.class.path").split(File.pathSeparator)) {
      entries.add(directory.resolve(entry).toString());
    }
    for (String entry : profile.property("jdk.module.path").split(File.pathSeparator)) {
      if (!entry.isEmpty()) {
        entries.add(directory.resolve(entry).toString());
        entries.add(directory.resolve(entry) + File.separator + "*");
      }
    }
    Set<String> sampled = new HashSet<>();
    profile.stacks().keySet().forEach(all -> all.forEach(at -> sampled.add(at.method().owner())));
    LoopLines lines = new LoopLines();
    for (String entry : new LinkedHashSet<>(entries)) {
      try (ClassPath path = new ClassPath(entry)) {
        new ClassWalk(path.entries(), message -> {}).visit(sampled::contains, lines::add);
      } catch (IOException e) {
        // The JVM too passes over an entry that is missing or holds no class.
      }
    }
    return lines;
  }

  void add(ClassNode type) {
    for (MethodNode code : type.methods) {
      ScannedMethod method = new ScannedMethod(type.name, code.name, code.desc);
      if (code.instructions.size() > 0 && !sites.containsKey(method)) {
        sites.put(method, linesOf(SiteNames.of(method), MethodFlow.of(type.name, code)));
      }
    }
  }

  /** The sites of the loops around a frame, the innermost first. */
  List<String> around(JfrProfile.StackFrame frame) {
    return sites.getOrDefault(frame.method(), Map.of()).getOrDefault(frame.line(), List.of());
  }

  /** Whether the method's class was found. A custom loader may have taken it from anywhere. */
  boolean knows(ScannedMethod method) {
    return sites.containsKey(method);
  }

  private static Map<Integer, List<String>> linesOf(String name, MethodFlow flow) {
    Map<Integer, List<String>> byLine = new HashMap<>();
    for (Block block : flow.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        List<String> around = new ArrayList<>();
        if (instruction instanceof MethodInsnNode call && StreamPoint.isStreamLoop(call)) {
          around.add(name + ":" + flow.line(call));
        }
        for (NaturalLoop loop = flow.innermostLoop(block); loop != null; loop = loop.parent()) {
          around.add(name + (loop.line() == 0 ? "" : ":") + loop.label());
        }
        byLine.merge(flow.line(instruction), around, (a, b) -> a.size() < b.size() ? b : a);
      }
    }
    return byLine;
  }
}
