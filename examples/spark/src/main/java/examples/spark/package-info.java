/** A Spark job that knows nothing of the agent. */
@NullMarked
package examples.spark;

import org.jspecify.annotations.NullMarked;
