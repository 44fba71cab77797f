/**
 * The values that the packages below this one share with their callers. Uses backend, ir and
 * section.
 */
@NullMarked
package dev.updraft.residency;

import org.jspecify.annotations.NullMarked;
