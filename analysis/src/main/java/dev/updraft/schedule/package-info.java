/**
 * Turns a bound plan into kernels. {@link dev.updraft.schedule.Scheduler} chooses a schedule for a
 * target, and {@link dev.updraft.schedule.KernelBuilder} applies it. Uses bind, induction, ir,
 * optimise and plan.
 */
@NullMarked
package dev.updraft.schedule;

import org.jspecify.annotations.NullMarked;
