/**
 * Finds the methods of an application that are worth marking, without running it. Uses {@code
 * config} and {@code explain}.
 */
@NullMarked
package dev.updraft.scan;

import org.jspecify.annotations.NullMarked;
