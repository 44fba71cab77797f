package dev.updraft.schedule;

import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import java.util.List;

/**
 * A body that runs once for each point of some axes, in any order.
 *
 * @param axes the loops that are spread over threads; neighbouring threads differ in the first
 * @param sums the reductions, whose {@code next} is computed after the body
 * @param relays as {@link Relay} describes: a group is the whole first axis by some points of the
 *     second, which runs on to the end of its last group
 */
public record Kernel(
    List<Loop> axes, List<Statement> body, List<Loop.Carried> sums, Tile tile, boolean relays) {}
