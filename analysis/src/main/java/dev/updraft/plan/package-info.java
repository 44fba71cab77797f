/**
 * All that can be decided of a nest before its values are known. Uses induction, ir and optimise.
 */
@NullMarked
package dev.updraft.plan;

import org.jspecify.annotations.NullMarked;
