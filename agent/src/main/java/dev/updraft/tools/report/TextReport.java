package dev.updraft.tools.report;

import dev.updraft.log.Console;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** The report for a terminal. */
final class TextReport {
  private TextReport() {}

  static void write(List<String> headline, List<Table> tables, List<String> tips, PrintWriter out) {
    headline.forEach(line -> out.println(oneLine(line)));
    for (Table table : tables) {
      out.println();
      out.println(table.title());
      write(table, out);
    }
    if (!tips.isEmpty()) {
      out.println();
      out.println("Advice");
      tips.forEach(tip -> out.println("  - " + oneLine(tip)));
    }
  }

  private static void write(Table table, PrintWriter out) {
    List<List<String>> rows = new ArrayList<>(table.rows());
    rows.add(0, table.columns().stream().map(Table.Column::heading).toList());
    int[] widths = new int[table.columns().size()];
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        boolean numeric = table.columns().get(i).numeric();
        line.append("  ").append(numeric ? padding + row.get(i) : row.get(i) + padding);
      }
      out.println(oneLine(line.toString()).stripTrailing());
    }
    if (table.leftOut() > 0) {
      out.println("  " + table.leftOutNote());
    }
  }

  private static String oneLine(String text) {
    return Console.printable(text).replace('\n', ' ');
  }
}
