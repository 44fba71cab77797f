/**
 * The running program as the analysis sees it: its classes, and the values at a loop's entry. Uses
 * bind, config, driver, flow, induction, ir, lift, plan, residency, residency.scope, section,
 * support, weaving.classes and weaving.gate.
 */
@NullMarked
package dev.updraft.execution.live;

import org.jspecify.annotations.NullMarked;
