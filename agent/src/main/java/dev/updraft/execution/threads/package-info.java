/**
 * Runs a bound plan as bytecode across the JVM's cores. Uses bind, codegen, codegen.operators,
 * execution.live, induction, ir, plan, residency, schedule, section and support.
 */
@NullMarked
package dev.updraft.execution.threads;

import org.jspecify.annotations.NullMarked;
