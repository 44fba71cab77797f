/** Devices driven through OpenCL, by JOCL. Uses backend. */
@NullMarked
package dev.updraft.backend.opencl;

import org.jspecify.annotations.NullMarked;
