/**
 * The values that the runtime shares with its callers. The runtime knows which elements are current
 * on the host and on the device, and moves those that are not. Its layers are the packages below
 * this one. From the top they are scope, launch, guard, coherence, overlap, transfer, directory,
 * memory and stream. Uses backend, ir and section.
 */
@NullMarked
package dev.updraft.residency;

import org.jspecify.annotations.NullMarked;
