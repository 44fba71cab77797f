/**
 * Finds a config that pays by profiling a program and then timing it under several configs. Uses
 * dispatch, flow, ir, log, startup.boot, tools.report, tools.scan and weaving.hooks.
 */
@NullMarked
package dev.updraft.tools.tune;

import org.jspecify.annotations.NullMarked;
