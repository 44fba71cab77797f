/**
 * Records launches, copies and fills as commands, hands them to a device's queue in order, and
 * gives each an event to wait on. It knows buffers, but nothing of the program's arrays. Uses
 * backend, residency, section and support.
 */
@NullMarked
package dev.updraft.residency.stream;

import org.jspecify.annotations.NullMarked;
