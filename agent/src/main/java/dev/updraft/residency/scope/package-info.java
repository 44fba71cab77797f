/**
 * The interface of the runtime: {@code Residency} launches kernels, and a {@code Scope} is what the
 * guards of one region call. It knows nothing of bytecode. Uses backend, config, ir, log,
 * residency, residency.coherence, residency.directory, residency.guard, residency.launch,
 * residency.overlap, residency.transfer, section and support.
 */
@NullMarked
package dev.updraft.residency.scope;

import org.jspecify.annotations.NullMarked;
