/**
 * Finishes the proof for the values at one entry: bounds, dependences and sections. Uses
 * dependence, induction, ir, plan and section.
 */
@NullMarked
package dev.updraft.bind;

import org.jspecify.annotations.NullMarked;
