/**
 * Lowers kernels to plain steps, and spells those in the C that OpenCL and CUDA share. Uses
 * backend, bind, codegen.operators, induction, ir and schedule.
 */
@NullMarked
package dev.updraft.codegen;

import org.jspecify.annotations.NullMarked;
