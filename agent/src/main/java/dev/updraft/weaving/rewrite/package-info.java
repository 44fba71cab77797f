/**
 * Rewrites classes: it puts a gate before each loop, and guards on the host's accesses and calls.
 * It adds no member, loads no class and keeps the numbers of the locals. Uses config, escape, flow,
 * ir, log, residency.scope, support, weaving.classes, weaving.gate and weaving.hooks.
 */
@NullMarked
package dev.updraft.weaving.rewrite;

import org.jspecify.annotations.NullMarked;
