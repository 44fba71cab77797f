/** What the agent needs of a device, whichever runtime drives it. Knows nothing of loops. */
@NullMarked
package dev.updraft.backend;

import org.jspecify.annotations.NullMarked;
