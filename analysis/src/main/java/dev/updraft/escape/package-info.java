/** Finds the private arrays that never leave their class. Uses no other package. */
@NullMarked
package dev.updraft.escape;

import org.jspecify.annotations.NullMarked;
