/** Moves bytes between the host and a device. Uses only the device interface. */
@NullMarked
package dev.updraft.transfer;

import org.jspecify.annotations.NullMarked;
