/**
 * What woven code calls as it runs: gates, guards and the hand-over from caller to callee.
 *
 * <p>One invariant holds throughout: while unguarded code runs on a thread, no array that it can
 * reach is stale on the host, unless the config has promised otherwise. Uses config, flow, ir, log,
 * residency, section, support, weaving.classes and weaving.gate.
 */
@NullMarked
package dev.updraft.weaving.hooks;

import org.jspecify.annotations.NullMarked;
