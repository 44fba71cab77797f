/** Solves what a loop carries: induction variables, trip counts and reductions. Uses ir. */
@NullMarked
package dev.updraft.induction;

import org.jspecify.annotations.NullMarked;
