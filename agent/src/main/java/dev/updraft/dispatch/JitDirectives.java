package dev.updraft.dispatch;

import dev.updraft.support.PrivateFiles;
import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;

/**
 * Keeps the agent's own compiler away from C2, on a machine where HotSpot has only one thread for
 * C2. An analysis would keep that thread busy for seconds. Meanwhile the program's methods and the
 * code for threads would wait in its queue, and run in slow code that is being profiled.
 */
final class JitDirectives {
  /** From four cores on, HotSpot has a second thread for C2. */
  static final int MOST_CORES = 3;

  private static final List<String> COMPILER =
      List.of(
          "bind",
          "codegen",
          "dependence",
          "driver",
          "flow",
          "induction",
          "ir",
          "lift",
          "optimise",
          "plan",
          "schedule",
          "section",
          "transform");

  private JitDirectives() {}

  /**
   * Adds the directive as {@code jcmd Compiler.directives_add} does. The public way to that command
   * would create the platform's MBean server, which the program may still want to configure.
   */
  static void excludeCompilerFromC2(MethodHandles.Lookup trusted) {
    try {
      Path folder = PrivateFiles.folderIn(Path.of(System.getProperty("java.io.tmpdir")));
      try {
        // A channel would initialise classes of the JDK that the program may still want to
        // configure.
        File file = folder.resolve("directives.json").toFile();
        try (OutputStream out = new FileOutputStream(file)) {
          out.write(directive().getBytes(StandardCharsets.US_ASCII));
        }
        execute(trusted, "Compiler.directives_add \"" + file + "\"");
      } finally {
        PrivateFiles.delete(folder);
      }
    } catch (Throwable e) {
      // A runtime may lack the module jdk.management, or a folder to write in. Only speed depends
      // on this.
    }
  }

  private static String directive() {
    StringJoiner patterns = new StringJoiner(", ", "[{match: [", "], c2: {Exclude: true}}]");
    COMPILER.forEach(name -> patterns.add("\"dev/updraft/" + name + "/*.*\""));
    return patterns.toString();
  }

  private static void execute(MethodHandles.Lookup trusted, String command) throws Throwable {
    // The initialisers of these two classes load the native libraries.
    Class.forName("java.lang.management.ManagementFactory");
    Class.forName("com.sun.management.internal.PlatformMBeanProviderImpl");
    Class<?> type = Class.forName("com.sun.management.internal.DiagnosticCommandImpl");
    MethodType getter =
        MethodType.methodType(Class.forName("com.sun.management.DiagnosticCommandMBean"));
    Object bean = trusted.findStatic(type, "getDiagnosticCommandMBean", getter).invoke();
    trusted
        .findVirtual(
            type, "executeDiagnosticCommand", MethodType.methodType(String.class, String.class))
        .invoke(bean, command);
  }
}
