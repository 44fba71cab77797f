/** The commands of {@code java -jar}. May use every package; none uses it. */
@NullMarked
package dev.updraft.cli;

import org.jspecify.annotations.NullMarked;
