/**
 * Finds parallel work in a nest whose root carries a dependence. Each transformation rewrites the
 * IR, and {@link dev.updraft.transform.TransformationSearch} chooses among them. Uses bind,
 * induction, ir, optimise and plan.
 */
@NullMarked
package dev.updraft.transform;

import org.jspecify.annotations.NullMarked;
