/**
 * Finds parallel work in a nest whose root carries a dependence, or whose inner loop mixes a sweep
 * with a count. Each transformation rewrites the IR, and {@link
 * dev.updraft.transform.TransformationSearch} chooses among those for a dependence. Uses bind,
 * induction, ir, optimise and plan.
 */
@NullMarked
package dev.updraft.transform;

import org.jspecify.annotations.NullMarked;
