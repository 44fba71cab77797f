/**
 * Decides at each entry of a loop where it runs, and runs it there. Uses backend, bind, codegen,
 * config, driver, execution.device, execution.live, execution.threads, execution.verify, feedback,
 * flow, induction, ir, lift, log, plan, residency, residency.scope, schedule, support,
 * weaving.classes and weaving.gate.
 */
@NullMarked
package dev.updraft.dispatch;

import org.jspecify.annotations.NullMarked;
