/** Drivers for published applications and libraries, which are timed as whole processes. */
@NullMarked
package benchmarks.applications;

import org.jspecify.annotations.NullMarked;
