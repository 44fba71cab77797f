/** What the agent needs of a device, whichever runtime drives it. Uses support. */
@NullMarked
package dev.updraft.backend;

import org.jspecify.annotations.NullMarked;
