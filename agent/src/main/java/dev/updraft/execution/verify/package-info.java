/**
 * Runs an offloaded loop on copies of its arrays, and compares that with what the original loop
 * then does. Uses ir, log, residency, residency.scope and section.
 */
@NullMarked
package dev.updraft.execution.verify;

import org.jspecify.annotations.NullMarked;
