/**
 * Starts and stops the agent in a JVM. Uses backend, backend.select, config, dispatch, log,
 * residency.scope, support, weaving.classes, weaving.gate and weaving.rewrite.
 */
@NullMarked
package dev.updraft.startup.boot;

import org.jspecify.annotations.NullMarked;
