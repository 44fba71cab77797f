/**
 * Linear problems over the integers, which is what dependence, bounds and sections become once a
 * loop's entry values are known. Uses no other package.
 */
@NullMarked
package dev.updraft.dependence;

import org.jspecify.annotations.NullMarked;
