/**
 * Decides at each entry of a loop where it runs, and runs it there. Uses backend, backend.threads,
 * bind, classes, config, explain, flow, induction, ir, lift, live, log, plan, residency, run,
 * verify and weave.
 */
@NullMarked
package dev.updraft.dispatch;

import org.jspecify.annotations.NullMarked;
