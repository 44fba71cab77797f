/**
 * Moves bytes and sections of arrays between the host and a device, through pinned memory and with
 * several threads. It does not record what it has moved. Uses backend, codegen.operators, ir,
 * residency, residency.directory, residency.memory, residency.stream, section and support.
 */
@NullMarked
package dev.updraft.residency.transfer;

import org.jspecify.annotations.NullMarked;
