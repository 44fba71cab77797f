package dev.updraft.tools.explain;

import dev.updraft.driver.Pass;
import dev.updraft.ir.PassObserver;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What {@code explain} prints beside the feedback.
 *
 * @param kernels whether to add the source of the kernels
 * @param passes the names of the passes after which to print the IR
 */
public record Details(boolean kernels, Set<String> passes) {
  /** The name of every pass, in the order in which they run. */
  public static List<String> allPasses() {
    List<String> names = new ArrayList<>();
    for (Pass pass : Pass.values()) {
      names.add(pass.label());
    }
    return names;
  }

  /** An observer that adds the IR after each of the chosen passes to {@code lines}. */
  PassObserver printingTo(List<String> lines) {
    return (pass, result) -> {
      if (passes.contains(pass)) {
        lines.add("      after " + pass + ":\n" + result.toText().indent(8).stripTrailing());
      }
    };
  }
}
