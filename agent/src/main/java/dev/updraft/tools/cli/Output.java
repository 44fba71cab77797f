package dev.updraft.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.updraft.log.Console;
import java.io.PrintWriter;
import java.util.List;

/** Standard output, in the encoding of config files, since one command writes such a file. */
final class Output {
  private Output() {}

  static PrintWriter open() {
    return new PrintWriter(System.out, false, UTF_8);
  }

  static void print(List<String> lines) {
    try (PrintWriter out = open()) {
      lines.forEach(line -> out.println(Console.printable(line)));
    }
  }
}
