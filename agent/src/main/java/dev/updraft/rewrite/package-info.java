/**
 * Rewrites classes: a gate before each loop, and guards on what the host does. It adds no member,
 * loads no class and keeps the numbers of the locals. Uses backend, classes, config, escape, flow,
 * ir, log, region, residency and weave.
 */
@NullMarked
package dev.updraft.rewrite;

import org.jspecify.annotations.NullMarked;
