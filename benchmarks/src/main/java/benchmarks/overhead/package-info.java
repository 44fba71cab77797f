/** What the agent's defaults cost where there is little or nothing to gain. */
@NullMarked
package benchmarks.overhead;

import org.jspecify.annotations.NullMarked;
