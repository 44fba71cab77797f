/** Lays a bound plan out as kernels. Uses bind, induction, ir, optimise and plan. */
@NullMarked
package dev.updraft.schedule;

import org.jspecify.annotations.NullMarked;
