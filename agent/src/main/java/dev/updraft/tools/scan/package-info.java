/**
 * Finds the methods of an application that are worth marking, without running it. Uses config,
 * flow, ir, log and weaving.hooks.
 */
@NullMarked
package dev.updraft.tools.scan;

import org.jspecify.annotations.NullMarked;
