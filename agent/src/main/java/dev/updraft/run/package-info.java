/**
 * Runs a bound plan on a device. Uses backend, bind, codegen, induction, ir, live, log, plan,
 * residency, schedule and section.
 */
@NullMarked
package dev.updraft.run;

import org.jspecify.annotations.NullMarked;
