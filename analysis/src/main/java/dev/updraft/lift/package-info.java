/**
 * Turns a loop's bytecode, and that of all it calls, into a nest. Uses flow, induction, ir,
 * optimise and pipeline.
 */
@NullMarked
package dev.updraft.lift;

import org.jspecify.annotations.NullMarked;
