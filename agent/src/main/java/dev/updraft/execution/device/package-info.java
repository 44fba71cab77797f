/**
 * Runs a bound plan on a device. Uses backend, bind, codegen, codegen.operators, execution.live,
 * induction, ir, plan, residency, residency.launch, residency.scope, residency.stream, schedule and
 * section.
 */
@NullMarked
package dev.updraft.execution.device;

import org.jspecify.annotations.NullMarked;
