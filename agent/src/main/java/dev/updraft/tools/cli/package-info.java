/**
 * The commands of {@code java -jar}. Uses backend.select, config, driver, flow, ir, log,
 * startup.boot, tools.explain, tools.report, tools.scan, tools.tune and weaving.rewrite.
 */
@NullMarked
package dev.updraft.tools.cli;

import org.jspecify.annotations.NullMarked;
