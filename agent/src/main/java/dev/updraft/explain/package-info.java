/**
 * Plans a loop and tells the user the verdict, for a running program or from its class files. Uses
 * bind, classes, codegen, config, flow, induction, ir, lift, live, plan, region, rewrite, run,
 * schedule and weave.
 */
@NullMarked
package dev.updraft.explain;

import org.jspecify.annotations.NullMarked;
