/**
 * Runs the passes that turn the bytecode of a loop into a plan, in one fixed order. Uses flow,
 * induction, ir, lift, optimise and plan.
 */
@NullMarked
package dev.updraft.driver;

import org.jspecify.annotations.NullMarked;
