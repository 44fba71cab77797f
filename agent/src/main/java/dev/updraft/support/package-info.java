/**
 * Threads, waits, files and memory that the agent needs for itself, made so that the program does
 * not notice them. Uses log.
 */
@NullMarked
package dev.updraft.support;

import org.jspecify.annotations.NullMarked;
