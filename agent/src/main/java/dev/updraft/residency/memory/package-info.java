/**
 * The memory of one device: a pool of buffers within the limit `device-memory`, and the rule by
 * which launches share it. Uses backend, log, residency.stream, section and support.
 */
@NullMarked
package dev.updraft.residency.memory;

import org.jspecify.annotations.NullMarked;
