/**
 * The last step of the build, which rewrites the assembled jar and is not in it. Uses backend and
 * startup.boot.
 */
@NullMarked
package dev.updraft.tools.packaging;

import org.jspecify.annotations.NullMarked;
