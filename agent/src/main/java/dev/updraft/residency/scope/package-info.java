/**
 * Knows which elements are current on the host and on the device, and moves those that are not.
 * Knows nothing of bytecode. Uses backend, codegen.operators, config, ir, log, residency,
 * residency.transfer, section and support.
 */
@NullMarked
package dev.updraft.residency.scope;

import org.jspecify.annotations.NullMarked;
