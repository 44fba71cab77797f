package dev.updraft.tools.report;

import dev.updraft.log.Units;

/**
 * One piece of advice.
 *
 * @param nanos about how much time following it could save
 * @param key the line that it would add to the entry of the site's method, or empty
 */
public record Tip(long nanos, String site, String text, String key) {
  /** The advice as a line of the report. */
  String describe() {
    return nanos == 0 ? text : site + ": " + text + " (saves up to " + Units.time(nanos) + ")";
  }
}
