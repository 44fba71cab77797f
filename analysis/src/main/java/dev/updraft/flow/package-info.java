/** A method's basic blocks, its natural loops and the locals that cross their borders. Uses ir. */
@NullMarked
package dev.updraft.flow;

import org.jspecify.annotations.NullMarked;
