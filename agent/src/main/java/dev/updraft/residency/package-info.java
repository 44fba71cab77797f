/**
 * Knows which elements are current on the host and on the device, and moves those that are not.
 * Knows nothing of bytecode. Uses backend, codegen.operators, config, ir, log, section and
 * transfer.
 */
@NullMarked
package dev.updraft.residency;

import org.jspecify.annotations.NullMarked;
