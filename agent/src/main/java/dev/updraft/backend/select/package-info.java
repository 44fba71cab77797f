/**
 * Chooses the device that a config asks for. Uses backend, backend.opencl, backend.tornado, config
 * and log.
 */
@NullMarked
package dev.updraft.backend.select;

import org.jspecify.annotations.NullMarked;
