/** The only classes that the JVM finds on the class path. Uses nothing but the JDK. */
@NullMarked
package dev.updraft.startup.entry;

import org.jspecify.annotations.NullMarked;
