/** Moves bytes between the host and a device. Uses backend and support. */
@NullMarked
package dev.updraft.residency.transfer;

import org.jspecify.annotations.NullMarked;
