package dev.updraft.tools.scan;

import dev.updraft.flow.MethodFlow;
import dev.updraft.log.Units;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.MethodNode;

/** Looks for loops to offload. With a profile it reads only the methods that were sampled. */
public final class Scan {
  private final OffloadCheck check;
  private final @Nullable JfrProfile profile;
  private final List<Finding> findings = new ArrayList<>();
  private final int classes;

  /** Runs the scan. */
  public Scan(ClassWalk walk, OffloadCheck check, @Nullable JfrProfile profile) throws IOException {
    this.check = check;
    this.profile = profile;
    Predicate<String> wanted = name -> true;
    if (profile != null) {
      wanted =
          profile.methods().stream().map(ScannedMethod::owner).collect(Collectors.toSet())
              ::contains;
    }
    classes = walk.visit(wanted, type -> type.methods.forEach(code -> examine(type.name, code)));
  }

  /** Writes a config that marks at most {@code top} methods, and returns a summary. */
  public String writeConfig(int top, PrintWriter out) {
    int marked = new StarterConfig(findings, profile, out).write(top);
    return "marked %s after reading %s"
        .formatted(
            Units.count(marked, "method", "methods"), Units.count(classes, "class", "classes"));
  }

  private void examine(String owner, MethodNode code) {
    ScannedMethod method = new ScannedMethod(owner, code.name, code.desc);
    if (code.instructions.size() > 0 && (profile == null || profile.methods().contains(method))) {
      Finding finding = Finding.of(method, MethodFlow.of(owner, code), check);
      if (finding.offloadable() || profile != null) {
        findings.add(finding);
      }
    }
  }
}
