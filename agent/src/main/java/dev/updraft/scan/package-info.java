/**
 * Finds the methods of an application that are worth marking, without running it. Uses config,
 * flow, ir, log and region.
 */
@NullMarked
package dev.updraft.scan;

import org.jspecify.annotations.NullMarked;
