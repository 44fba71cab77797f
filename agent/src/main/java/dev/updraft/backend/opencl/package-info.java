/** Devices driven through OpenCL. The only package that uses JOCL. */
@NullMarked
package dev.updraft.backend.opencl;

import org.jspecify.annotations.NullMarked;
