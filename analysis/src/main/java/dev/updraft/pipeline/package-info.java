/**
 * The loop that a stream's pipeline stands for, as bytecode that is analysed and never run. It
 * serves a pipeline that is offloaded by itself, and one within an offloaded loop. Uses ir.
 */
@NullMarked
package dev.updraft.pipeline;

import org.jspecify.annotations.NullMarked;
