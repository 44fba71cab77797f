/**
 * Describes the sections of a plan in symbols, as OpenACC's data clauses. Uses induction, ir and
 * plan.
 */
@NullMarked
package dev.updraft.clauses;

import org.jspecify.annotations.NullMarked;
