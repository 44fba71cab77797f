/**
 * Starts and stops the agent in a JVM. Uses backend, backend.select, classes, config, dispatch,
 * log, residency and rewrite.
 */
@NullMarked
package dev.updraft.boot;

import org.jspecify.annotations.NullMarked;
