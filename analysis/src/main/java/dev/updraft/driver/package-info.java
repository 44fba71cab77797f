/**
 * Runs the passes that turn the bytecode of a loop into a plan, in one fixed order. Uses bind,
 * flow, induction, ir, lift, optimise, plan and transform.
 */
@NullMarked
package dev.updraft.driver;

import org.jspecify.annotations.NullMarked;
