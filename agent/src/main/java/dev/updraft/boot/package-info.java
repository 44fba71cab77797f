/** Starts and stops the agent in a JVM. May use every package but the command line. */
@NullMarked
package dev.updraft.boot;

import org.jspecify.annotations.NullMarked;
