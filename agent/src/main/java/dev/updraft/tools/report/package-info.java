/** Turns logs into tables, advice, a page and a trace, in bounded memory. Uses ir and log. */
@NullMarked
package dev.updraft.tools.report;

import org.jspecify.annotations.NullMarked;
