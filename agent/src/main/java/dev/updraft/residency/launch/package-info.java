/**
 * Runs one launch: locks and maps its arrays, gives them memory, uploads what the device lacks,
 * submits the kernels, and records or undoes what they wrote. Uses backend, ir, residency,
 * residency.coherence, residency.directory, residency.guard, residency.memory, residency.overlap,
 * residency.stream, residency.transfer, section and support.
 */
@NullMarked
package dev.updraft.residency.launch;

import org.jspecify.annotations.NullMarked;
