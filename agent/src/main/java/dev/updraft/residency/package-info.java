/**
 * Knows which elements are current on the host and on the device, and moves those that are not.
 * Knows nothing of bytecode. May use {@code backend}, {@code transfer}, {@code section}, {@code
 * codegen.operators}, {@code config} and {@code log}.
 */
@NullMarked
package dev.updraft.residency;

import org.jspecify.annotations.NullMarked;
