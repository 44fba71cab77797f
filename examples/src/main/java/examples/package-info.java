/**
 * Ordinary programs that know nothing of the agent. Each prints a checksum of its result on
 * standard output and its times on standard error, and takes its size as an argument.
 */
@NullMarked
package examples;

import org.jspecify.annotations.NullMarked;
