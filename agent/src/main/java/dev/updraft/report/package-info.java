/** Turns logs into tables, advice, a page and a trace, in bounded memory. Uses {@code log}. */
@NullMarked
package dev.updraft.report;

import org.jspecify.annotations.NullMarked;
