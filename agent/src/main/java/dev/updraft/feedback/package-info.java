/**
 * Writes the lines that tell a user what becomes of a loop. Uses backend, bind, clauses, config,
 * driver, execution.device, flow, ir, lift, log, plan and weaving.gate.
 */
@NullMarked
package dev.updraft.feedback;

import org.jspecify.annotations.NullMarked;
