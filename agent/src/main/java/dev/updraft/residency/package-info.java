/**
 * Knows which elements are current on the host and on the device, and moves those that are not.
 * Knows nothing of bytecode. Uses backend, codegen.operators, config, ir, log, residency.transfer,
 * section and support.
 */
@NullMarked
package dev.updraft.residency;

import org.jspecify.annotations.NullMarked;
