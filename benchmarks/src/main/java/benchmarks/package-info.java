/** Times each workload with each contender, each in a JVM of its own, and reports. */
@NullMarked
package benchmarks;

import org.jspecify.annotations.NullMarked;
