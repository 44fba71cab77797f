/** A loop nest in predicated SSA form, and the meaning of its operators. Uses no other package. */
@NullMarked
package dev.updraft.ir;

import org.jspecify.annotations.NullMarked;
