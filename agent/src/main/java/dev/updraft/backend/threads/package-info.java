/**
 * Runs a bound plan as bytecode across the JVM's cores. Uses backend, bind, codegen,
 * codegen.operators, ir, live, plan, residency, run, schedule and section.
 */
@NullMarked
package dev.updraft.backend.threads;

import org.jspecify.annotations.NullMarked;
