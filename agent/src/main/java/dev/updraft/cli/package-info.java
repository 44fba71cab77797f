/**
 * The commands of {@code java -jar}. Uses backend.select, boot, config, explain, log, report,
 * rewrite and scan.
 */
@NullMarked
package dev.updraft.cli;

import org.jspecify.annotations.NullMarked;
