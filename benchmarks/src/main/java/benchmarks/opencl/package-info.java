/** The host code of the hand-tuned kernels. It shares nothing with the agent. */
@NullMarked
package benchmarks.opencl;

import org.jspecify.annotations.NullMarked;
