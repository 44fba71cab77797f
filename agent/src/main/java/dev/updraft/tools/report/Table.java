package dev.updraft.tools.report;

import java.util.List;

/**
 * A table of the report, for the text and for the page alike.
 *
 * @param leftOut how many further rows there are
 */
record Table(String title, List<Column> columns, List<List<String>> rows, int leftOut) {

  /** A heading, and whether the cells below it are quantities. */
  record Column(String heading, boolean numeric) {}

  String leftOutNote() {
    return "and " + leftOut + " more; --top shows them";
  }
}
