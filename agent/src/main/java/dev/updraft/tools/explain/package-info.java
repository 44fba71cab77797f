/**
 * Plans a loop and tells the user the verdict, for a running program or from its class files. Uses
 * backend, bind, codegen, config, execution.device, execution.live, flow, induction, ir, lift,
 * plan, schedule, weaving.classes, weaving.gate, weaving.hooks and weaving.rewrite.
 */
@NullMarked
package dev.updraft.tools.explain;

import org.jspecify.annotations.NullMarked;
