/**
 * The running program as the analysis sees it: its classes, and the values at a loop's entry. Uses
 * backend, classes, flow, ir, lift, residency and weave.
 */
@NullMarked
package dev.updraft.live;

import org.jspecify.annotations.NullMarked;
