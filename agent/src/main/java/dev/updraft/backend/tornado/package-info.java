/**
 * Devices driven through the OpenCL and CUDA drivers of an installed TornadoVM, which is found at
 * run time and never compiled against. Uses backend, backend.opencl and support.
 */
@NullMarked
package dev.updraft.backend.tornado;

import org.jspecify.annotations.NullMarked;
