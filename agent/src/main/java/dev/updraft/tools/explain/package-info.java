/**
 * Says what becomes of each marked loop, from class files alone. Uses backend, bind, codegen,
 * config, dispatch, driver, execution.device, execution.live, feedback, flow, induction, ir, lift,
 * log, plan, schedule, weaving.classes, weaving.gate, weaving.hooks and weaving.rewrite.
 */
@NullMarked
package dev.updraft.tools.explain;

import org.jspecify.annotations.NullMarked;
