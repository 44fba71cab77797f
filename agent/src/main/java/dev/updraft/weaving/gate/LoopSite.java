package dev.updraft.weaving.gate;

import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;

/**
 * A loop that has a gate before it.
 *
 * @param name the loop's name in the log: {@code Class#method:line}, or {@code Class#method@index}
 * @param flow the control-flow graph of the method as it was before weaving
 * @param owner the class from which the names in the code are resolved
 * @param marked whether the config names this very method, so that its rule's loop keys apply
 * @param inAnyOrder whether the program lets the iterations run in any order, as a parallel stream
 *     does
 */
public record LoopSite(
    String name,
    MethodFlow flow,
    NaturalLoop loop,
    LoopBoundary boundary,
    Class<?> owner,
    boolean marked,
    boolean inAnyOrder) {}
