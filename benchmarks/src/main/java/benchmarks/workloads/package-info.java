/** Ordinary loops, each also as a parallel stream and as a hand-tuned kernel. */
@NullMarked
package benchmarks.workloads;

import org.jspecify.annotations.NullMarked;
