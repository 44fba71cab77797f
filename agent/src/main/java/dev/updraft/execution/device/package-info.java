/**
 * Runs a bound plan on a device. Uses backend, bind, codegen, execution.live, induction, ir, plan,
 * residency, residency.scope, schedule and section.
 */
@NullMarked
package dev.updraft.execution.device;

import org.jspecify.annotations.NullMarked;
