/**
 * Rewrites classes as they load: a gate before each loop and guards on what the host does. Uses
 * classes, config, escape, flow, ir, log, region and residency.
 */
@NullMarked
package dev.updraft.weave;

import org.jspecify.annotations.NullMarked;
