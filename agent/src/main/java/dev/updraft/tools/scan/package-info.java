/**
 * Finds the methods of an application that are worth marking, without running it. Uses config,
 * flow, ir, log, weaving.hooks and weaving.rewrite.
 */
@NullMarked
package dev.updraft.tools.scan;

import org.jspecify.annotations.NullMarked;
