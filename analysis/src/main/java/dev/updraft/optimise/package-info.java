/** Rewrites that keep a nest's meaning and spare it loads and stores. Uses induction and ir. */
@NullMarked
package dev.updraft.optimise;

import org.jspecify.annotations.NullMarked;
