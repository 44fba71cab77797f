/**
 * Decides at each entry of a loop where it runs, and runs it there. Uses backend, bind, codegen,
 * config, execution.device, execution.live, execution.threads, execution.verify, flow, induction,
 * ir, lift, log, plan, residency, support, tools.explain, weaving.classes and weaving.gate.
 */
@NullMarked
package dev.updraft.dispatch;

import org.jspecify.annotations.NullMarked;
