/** The elements of an array that a loop reads or writes, as exact sets. Uses dependence. */
@NullMarked
package dev.updraft.section;

import org.jspecify.annotations.NullMarked;
