/** What the agent costs where there is little or nothing to gain. */
@NullMarked
package benchmarks.overhead;

import org.jspecify.annotations.NullMarked;
