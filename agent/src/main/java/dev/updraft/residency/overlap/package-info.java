/**
 * Lets large copies cross the bus while kernels run, and measures for each site whether that pays.
 * Uses backend, ir, residency.directory, residency.memory, residency.stream, residency.transfer,
 * section and support.
 */
@NullMarked
package dev.updraft.residency.overlap;

import org.jspecify.annotations.NullMarked;
