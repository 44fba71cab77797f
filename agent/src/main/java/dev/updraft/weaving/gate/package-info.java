/** The contract between a woven loop and whatever runs it. Uses config, flow and residency. */
@NullMarked
package dev.updraft.weaving.gate;

import org.jspecify.annotations.NullMarked;
