/**
 * The coherence directory: which arrays are mapped to the device, where each of their elements is
 * current, and which promises keep them there. It only keeps records, and never calls a device.
 * Uses backend, ir, residency, residency.memory, section and support.
 */
@NullMarked
package dev.updraft.residency.directory;

import org.jspecify.annotations.NullMarked;
