package dev.updraft.dispatch;

import dev.updraft.support.Daemons;
import dev.updraft.support.PrivateFiles;
import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Keeps the agent's own compiler and weaver away from C2, on a machine where HotSpot has only one
 * thread for C2. An analysis would keep that thread busy for seconds, and a single method of ASM
 * does so for half a second. Meanwhile the program's methods and the code for threads would wait in
 * its queue, and run in slow code that is being profiled. Likewise C2 would take several cores from
 * a program that uses them all.
 */
final class JitDirectives {
  /** From four cores on, HotSpot has a second thread for C2. */
  static final int MOST_CORES = 3;

  /** The weaving of class files with fewer bytes in all ends before C2 takes an interest. */
  private static final long FEW_BYTES = 16_000;

  /** The packages below {@code dev.updraft}. The agent's own copy of ASM is {@code asm}. */
  private static final List<String> EXCLUDED_PACKAGES =
      List.of(
          "asm",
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
          "transform",
          "weaving/rewrite");

  /** The classes in those packages that every launch runs. */
  private static final List<String> FOR_LAUNCHES =
      List.of(
          "ir/Arithmetic",
          "ir/Expr",
          "ir/ExprInterpreter",
          "ir/ExprValues",
          "ir/Memory",
          "ir/NodeKind$*",
          "section/IndexSet");

  private final boolean mayUseDevice;
  private final Supplier<MethodHandles.Lookup> trusted;
  private final AtomicLong wovenBytes = new AtomicLong();
  private final BooleanSupplier wanted;
  private final AtomicBoolean isDue = new AtomicBoolean(true);

  /** Unless they are {@code wanted}, this does nothing. */
  JitDirectives(
      BooleanSupplier wanted, boolean mayUseDevice, Supplier<MethodHandles.Lookup> trusted) {
    this.mayUseDevice = mayUseDevice;
    this.wanted = wanted;
    this.trusted = trusted;
  }

  /** A class file of this size is about to be woven. */
  void weaves(int bytes) {
    long total = wovenBytes.addAndGet(bytes);
    if (isDue.get() && total >= FEW_BYTES && total - bytes < FEW_BYTES && wanted.getAsBoolean()) {
      try {
        // A class file transformer had better load no classes of the JDK's other modules.
        Daemons.of("updraft-directives", this::add).start();
      } catch (OutOfMemoryError e) {
        // No more threads can be started. The first analysis tries again.
      }
    }
  }

  /**
   * Adds the directive once, as {@code jcmd Compiler.directives_add} does. The public way to that
   * command would create the platform's MBean server, which the program may still want to
   * configure.
   */
  void add() {
    if (!wanted.getAsBoolean() || !isDue.getAndSet(false)) {
      return;
    }
    try {
      // This takes longest, and a JVM that exits meanwhile leaves no file behind.
      MethodHandle command = diagnosticCommand(trusted.get());
      Path folder = PrivateFiles.folderIn(Path.of(System.getProperty("java.io.tmpdir")));
      try {
        // A channel would initialise classes of the JDK that the program may still want to
        // configure.
        File file = folder.resolve("directives.json").toFile();
        try (OutputStream out = new FileOutputStream(file)) {
          out.write(directives().getBytes(StandardCharsets.US_ASCII));
        }
        command.invoke("Compiler.directives_add \"" + file + "\"");
      } finally {
        PrivateFiles.delete(folder);
      }
    } catch (Throwable e) {
      // A runtime may lack the module jdk.management, or a folder to write in. Only speed depends
      // on this.
    }
  }

  /** HotSpot applies the first directive that matches a method. */
  private String directives() {
    String excluded = directive(EXCLUDED_PACKAGES, "/*", true);
    return "[" + (mayUseDevice ? directive(FOR_LAUNCHES, "", false) + ", " : "") + excluded + "]";
  }

  private static String directive(List<String> names, String suffix, boolean excludes) {
    StringJoiner patterns =
        new StringJoiner(", ", "{match: [", "], c2: {Exclude: " + excludes + "}}");
    names.forEach(name -> patterns.add("\"dev/updraft/" + name + suffix + ".*\""));
    return patterns.toString();
  }

  private static MethodHandle diagnosticCommand(MethodHandles.Lookup trusted) throws Throwable {
    // The initialisers of these two classes load the native libraries.
    Class.forName("java.lang.management.ManagementFactory");
    Class.forName("com.sun.management.internal.PlatformMBeanProviderImpl");
    Class<?> type = Class.forName("com.sun.management.internal.DiagnosticCommandImpl");
    MethodType getter =
        MethodType.methodType(Class.forName("com.sun.management.DiagnosticCommandMBean"));
    Object bean = trusted.findStatic(type, "getDiagnosticCommandMBean", getter).invoke();
    return trusted
        .findVirtual(
            type, "executeDiagnosticCommand", MethodType.methodType(String.class, String.class))
        .bindTo(bean);
  }
}
