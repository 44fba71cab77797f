/**
 * What woven code calls as it runs: gates, guards and the hand-over from caller to callee.
 *
 * <p>One invariant holds throughout: while unguarded code runs on a thread, no array that it can
 * reach is stale on the host, unless the config has promised otherwise. Uses backend, classes,
 * config, flow, ir, log, residency, section and weave.
 */
@NullMarked
package dev.updraft.region;

import org.jspecify.annotations.NullMarked;
