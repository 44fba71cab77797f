/**
 * Makes the host's accesses safe: what one scope can see of the directory, and what must happen
 * before its thread reads or writes an array. Uses ir, log, residency, residency.coherence,
 * residency.directory, residency.stream and section.
 */
@NullMarked
package dev.updraft.residency.guard;

import org.jspecify.annotations.NullMarked;
