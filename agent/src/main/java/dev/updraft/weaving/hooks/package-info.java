/**
 * What woven code calls as it runs: gates, guards and the hand-over from caller to callee. A region
 * is a call of a method that may offload, together with the callees that share its device data. A
 * guard is a hook that keeps the host's view of that data current. A promise is a statement in the
 * config that lets data stay on a device while unguarded code runs.
 *
 * <p>One invariant holds throughout: while unguarded code runs on a thread, no array that it can
 * reach is stale on the host, unless the config has promised otherwise. Uses config, escape, flow,
 * ir, log, pipeline, residency, residency.launch, residency.scope, section, support,
 * weaving.classes and weaving.gate.
 */
@NullMarked
package dev.updraft.weaving.hooks;

import org.jspecify.annotations.NullMarked;
