/** What the agent needs of a device, whichever runtime drives it. Uses log. */
@NullMarked
package dev.updraft.backend;

import org.jspecify.annotations.NullMarked;
