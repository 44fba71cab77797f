/**
 * Spells each operator of the IR with Java's meaning, in C for devices and in bytecode for threads.
 * Uses backend and ir.
 */
@NullMarked
package dev.updraft.codegen.operators;

import org.jspecify.annotations.NullMarked;
