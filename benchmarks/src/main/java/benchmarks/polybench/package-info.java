/**
 * The 30 computations of PolyBench 4.2, written from their definitions. Each class holds some as
 * plain loops, for the agent, and beside them as one would parallelise them by hand. Both keep the
 * same order of sums.
 */
@NullMarked
package benchmarks.polybench;

import org.jspecify.annotations.NullMarked;
