/**
 * Keeps the directory true: makes sections current on the host or on the device, gives arrays their
 * device memory, and evicts them when it runs out. Uses backend, config, ir, log, residency,
 * residency.directory, residency.memory, residency.overlap, residency.stream, residency.transfer,
 * section and support.
 */
@NullMarked
package dev.updraft.residency.coherence;

import org.jspecify.annotations.NullMarked;
