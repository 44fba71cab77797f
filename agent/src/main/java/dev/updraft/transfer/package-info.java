/** Moves bytes between the host and a device. Uses backend. */
@NullMarked
package dev.updraft.transfer;

import org.jspecify.annotations.NullMarked;
