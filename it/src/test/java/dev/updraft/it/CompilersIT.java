package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops are found in bytecode, whichever compiler wrote it and for whichever JVM. */
class CompilersIT extends JvmTest {
  private static final Path SOURCES = Project.ROOT.resolve("it/src/test/resources/compilers");
  private static final String JAVA = SOURCES.resolve("Loops.java").toString();
  private static final String JAVA_METHODS = "scaled reversed summed guarded filled halved";

  @ParameterizedTest
  @CsvSource({"1.3, 45, -g:none", "1.5, 49, -g:lines", "17, 61, -g"})
  void ecjsLoopsAreOffloaded(String level, int version, String debug) throws IOException {
    StringWriter said = new StringWriter();
    String[] arguments = {"-" + level, debug, "-nowarn", "-d", folder.toString(), JAVA};
    PrintWriter out = new PrintWriter(said);
    assertTrue(BatchCompiler.compile(arguments, out, out, null), said::toString);
    assertEquals(version, classVersion());
    // A method with a subroutine is left alone.
    String launching = version < 49 ? JAVA_METHODS.replace("guarded ", "") : JAVA_METHODS;
    assertOffloads(Jdk.CURRENT, ".", JAVA_METHODS, launching);
  }

  @OnEachJdk
  void javacsLoopsNeedNoDebugInformation(Jdk jdk) throws IOException {
    List<String> command = List.of(jdk.tool("javac").toString(), "-g:none", "-d", ".", JAVA);
    start(command, Map.of()).finish().succeeded();
    assertEquals(44 + jdk.release(), classVersion());
    assertOffloads(jdk, ".", JAVA_METHODS, JAVA_METHODS);
  }

  @Test
  void kotlinsRangesAndInlineFunctionsAreOffloaded() throws IOException {
    String library = classPath(kotlin.Unit.class);
    compile("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", library, "Loops.kt", "-no-stdlib");
    String methods = "indices closedRange downWithStep inlineLambda initialiser counted product";
    assertOffloads(Jdk.CURRENT, library, methods, methods);
  }

  @Test
  void scalasLoopsTailCallsAndRangesAreOffloaded() throws IOException {
    String library = classPath(scala.Option.class, scala.CanEqual.class);
    compile("dotty.tools.dotc.Main", library, "Loops.scala", "-color:never");
    String methods = "plain recursive matched nested ";
    assertOffloads(Jdk.CURRENT, library, methods + "overRange", methods + "foreach");
  }

  private void compile(String compiler, String library, String file, String option)
      throws IOException {
    String tools = System.getProperty("java.class.path");
    java("-cp", tools, compiler, option, "-classpath", library, "-d", ".", SOURCES.resolve(file))
        .flags("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
        .run()
        .succeeded();
  }

  private int classVersion() throws IOException {
    return Files.readAllBytes(folder.resolve("Loops.class"))[7];
  }

  private void assertOffloads(Jdk jdk, String library, String marked, String launching)
      throws IOException {
    StringBuilder config = new StringBuilder("offload:\n");
    for (String method : marked.split(" ")) {
      config.append("  - method: Loops*#").append(method).append('\n');
    }
    for (Backend backend : List.of(Backend.THREADS, Backend.OPENCL)) {
      Run run =
          java("-cp", "." + File.pathSeparator + library, "Loops")
              .on(jdk)
              .offloading(backend, config.toString())
              .runLikePlain();
      Set<String> launched = new TreeSet<>();
      for (String site : run.log().of("launch").where("backend", backend.word()).values("site")) {
        launched.add(site.replaceAll(".*#(\\w+).*", "$1"));
      }
      String reasons = run.log().of("refuse") + "\n" + run.log().of("fallback") + "\n" + run;
      assertEquals(new TreeSet<>(List.of(launching.split(" "))), launched, reasons);
    }
  }
}
