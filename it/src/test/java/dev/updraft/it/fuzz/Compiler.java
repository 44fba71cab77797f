package dev.updraft.it.fuzz;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;

/** Compiles many classes in this JVM. */
enum Compiler {
  JAVAC("-g", "-Xmaxerrs", "9999"),
  JAVAC_WITHOUT_DEBUG("-g:none", "-Xmaxerrs", "9999"),
  /** Puts a loop's test at its end, and needs no JDK. */
  ECJ("-g", "-17");

  private static final Pattern ERROR =
      Pattern.compile("(\\w+)\\.java(:\\d+: error| \\(at line).*\\R.*\\R.*\\R.*");

  private final List<String> options;

  Compiler(String... options) {
    this.options = List.of(options);
  }

  /** Compiles the sources that have no error, and returns the errors of the others, by name. */
  Map<String, String> compile(Map<String, String> sources, Path classPath, Path folder)
      throws IOException {
    for (String name : sources.keySet()) {
      Files.writeString(folder.resolve(name + ".java"), sources.get(name));
    }
    Map<String, String> errors = new HashMap<>();
    while (errors.size() < sources.size()) {
      List<String> arguments = new ArrayList<>(options);
      arguments.addAll(List.of("-nowarn", "-proc:none", "-cp", "" + classPath, "-d", "" + folder));
      sources.keySet().stream()
          .filter(name -> !errors.containsKey(name))
          .forEach(name -> arguments.add(folder.resolve(name + ".java").toString()));
      StringWriter said = new StringWriter();
      if (run(arguments.toArray(String[]::new), new PrintWriter(said))) {
        break;
      }
      int before = errors.size();
      ERROR.matcher(said.toString()).results().forEach(e -> errors.put(e.group(1), e.group()));
      if (errors.size() == before) {
        throw new IOException(this + " failed: " + said);
      }
    }
    return errors;
  }

  private boolean run(String[] arguments, PrintWriter out) {
    return this == ECJ
        ? BatchCompiler.compile(arguments, out, out, null)
        : ToolProvider.findFirst("javac").orElseThrow().run(out, out, arguments) == 0;
  }
}
