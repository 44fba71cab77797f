/**
 * The last step of the build, which rewrites the assembled jar and is not in it. Uses backend and
 * boot.
 */
@NullMarked
package dev.updraft.packaging;

import org.jspecify.annotations.NullMarked;
