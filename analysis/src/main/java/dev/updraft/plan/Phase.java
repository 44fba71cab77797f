package dev.updraft.plan;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A part of a parallel loop's body that all iterations finish before the next part starts. It
 * becomes one kernel.
 *
 * @param root the parallel loop
 * @param candidates inner loops that hold all its stores, the outermost first: each can be spread
 *     over threads if its iterations prove independent
 */
public record Phase(Loop root, List<Statement> body, List<Loop> candidates) {
  Phase map(UnaryOperator<Expr> mapping) {
    return new Phase(
        root.map(mapping),
        Statements.map(body, mapping),
        candidates.stream().map(loop -> loop.map(mapping)).toList());
  }
}
