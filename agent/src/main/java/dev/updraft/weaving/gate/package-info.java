/**
 * The contract between a woven loop and whatever runs it. A gate is the object that decides whether
 * a loop is offloaded. An entry is one execution of the loop, and a visit is one call from the
 * loop's header to its gate. Uses config, flow and residency.scope.
 */
@NullMarked
package dev.updraft.weaving.gate;

import org.jspecify.annotations.NullMarked;
