package dev.updraft.weaving.gate;

/**
 * An iteration of the outermost loop with a limit that runs around an entry, in its own method or
 * in a caller. This is typically a time step.
 *
 * @param entry tells one entry of that loop from all other entries of loops
 * @param number counts the iterations of that entry
 * @param left about how many iterations come after this one
 * @param mostLeft how many do if the loop does not end early
 */
public record OuterStep(long entry, long number, long left, long mostLeft) {}
