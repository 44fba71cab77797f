package dev.updraft.plan;

import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import java.util.List;

/**
 * A part of the root's body that all iterations finish before the next part starts.
 *
 * @param candidates inner loops that hold all its stores, the outermost first: each can be spread
 *     over threads if its iterations prove independent
 */
public record Phase(List<Statement> body, List<Loop> candidates) {}
