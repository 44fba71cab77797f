/**
 * Spells each operator of the IR with Java's meaning, in C for devices and in bytecode for threads.
 * Uses {@code ir} and the names of the dialects.
 */
@NullMarked
package dev.updraft.codegen.operators;

import org.jspecify.annotations.NullMarked;
