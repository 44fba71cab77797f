package dev.updraft.tools.explain;

import dev.updraft.ir.Pass;
import dev.updraft.ir.PassObserver;
import java.util.List;
import java.util.Set;

/**
 * What {@code explain} prints beside the feedback.
 *
 * @param kernels whether to add the source of the kernels
 * @param passes the passes after which to print the IR
 */
public record Details(boolean kernels, Set<Pass> passes) {
  /** An observer that adds the IR after each of the chosen passes to {@code lines}. */
  PassObserver printingTo(List<String> lines) {
    return (pass, result) -> {
      if (passes.contains(pass)) {
        lines.add(
            "      after " + pass.label() + ":\n" + result.toText().indent(8).stripTrailing());
      }
    };
  }
}
