package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.condition.OS.LINUX;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import programs.Directives;
import programs.LateSettings;
import programs.Scale;
import programs.SignalHandlers;

/** What all code in a process shares is the program's to use and to configure. */
@EnabledOnOs(LINUX)
class ProcessStateIT extends JvmTest {
  private static final String CONFIG = marking(Scale.class, "scale");

  /** Each of these reads properties or files once, as it is initialised. */
  private static final List<String> CONFIGURED_ONCE =
      List.of(
          "java/io/File$TempDirectory",
          "java/net/InetAddress",
          "java/nio/file/TempFileHelper",
          "java/security/Security",
          "java/util/Arrays$LegacyMergeSort",
          "java/util/TimeZone",
          "java/util/concurrent/ForkJoinPool",
          "java/util/logging/LogManager",
          "jdk/jfr/internal/JVM",
          "sun/nio/ch/IOUtil",
          "sun/util/locale/provider/LocaleProviderAdapter");

  @ParameterizedTest
  @EnumSource
  void aProgramFindsTheJdkUntouchedAfterItsFirstLoop(Backend backend) throws IOException {
    Run run =
        program(LateSettings.class)
            .flags("-XX:ActiveProcessorCount=4")
            .offloading(backend, CONFIG)
            .runLikePlain();

    run.printed(
        "properties unchanged: true",
        "threads: 1, inherited: []",
        "next thread: Thread-0",
        "parallelism: 7",
        "logging: OwnManager");
    assertEquals(List.of(backend.word()), run.log().of("launch").values("backend"));
  }

  @OnEachJdk
  void noClassThatAProgramMayConfigureLateIsInitialised(Jdk jdk) throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    Run run =
        program(Scale.class)
            .on(jdk)
            .flags("-Xlog:class+init=info:file=initialised.txt", "-Djava.io.tmpdir=" + temporary)
            .environment("UPDRAFT_CACHE", folder.resolve("cache").toString())
            .offloading(Backend.OPENCL, "info: true\n" + CONFIG)
            .run();

    run.succeeded().said("1 launch");
    String initialised = Files.readString(folder.resolve("initialised.txt"));
    assertTrue(initialised.contains("Initializing 'org/jocl/CL'"));
    assertEquals(
        List.of(),
        CONFIGURED_ONCE.stream()
            .filter(name -> initialised.contains("Initializing '" + name + "'"))
            .toList());
    try (Stream<Path> left = Files.list(temporary)) {
      assertEquals(List.of(), left.toList());
    }
  }

  @OnEachJdk
  void aProgramKeepsItsOwnJnaAndEverySignalHandler(Jdk jdk) throws IOException {
    String library = "/com/sun/jna/" + Platform.RESOURCE_PREFIX + "/libjnidispatch.so";
    try (InputStream in = Native.class.getResourceAsStream(library)) {
      Files.copy(in, folder.resolve("libjnidispatch.so"));
    }

    Run run =
        withOwnJna(SignalHandlers.class)
            .on(jdk)
            .flags("-Djna.boot.library.path=" + folder, "-Djna.nounpack=true")
            .runLikePlain();

    run.printed("same handlers: true", "USR1 arrives: true", "JNA 5.13", folder.toString());
    assertEquals(List.of("opencl"), run.log().of("launch").values("backend"));
  }

  @Test
  void aHandlerThatIsInstalledWhileADriverStartsStays() throws IOException {
    withOwnJna(SignalHandlers.Meanwhile.class).run().succeeded().printed("XCPU arrives: true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"opencl", "auto"})
  void withNothingWritableOneWarningNamesTheCause(String backend) throws IOException {
    // No user, not even root, can create anything below a file.
    Path file = write("file", "");
    Run run =
        program(Scale.class)
            .flags("-Djava.io.tmpdir=" + file, "-Duser.home=" + file)
            .environment("HOME", file.toString())
            .environment("XDG_CACHE_HOME", file.toString())
            // With drivers named, auto looks for a GPU even on a machine that has none.
            .environment("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")
            .agent(CONFIG, "backend=" + backend, "when=always")
            .runLikePlain();

    run.said("cannot be unpacked in " + file, "-Djava.io.tmpdir");
    assertEquals(1, run.err().lines().filter(line -> !line.startsWith("WARNING")).count());
    assertFalse(run.err().contains("install"), run::toString);
    assertEquals(List.of("threads"), run.log().of("launch").values("backend"));
  }

  private Jvm withOwnJna(Class<?> main) throws IOException {
    return java("-cp", classPath(main, Native.class), main.getName())
        .environment("UPDRAFT_CACHE", "off")
        .offloading(Backend.OPENCL, CONFIG);
  }

  @OnEachJdk
  void onFewCoresTheAgentsCompilerIsKeptFromC2WithoutATrace(Jdk jdk) throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("tmp dir"));
    Run run =
        analysing(program(Directives.class).on(jdk), 2)
            .flags("-Xlog:class+init=info:file=initialised.txt", "-Djava.io.tmpdir=" + temporary)
            .run();
    assertEquals(program(Directives.class).on(jdk).run().out(), run.succeeded().out());
    String initialised = Files.readString(folder.resolve("initialised.txt"));
    assertTrue(
        initialised.contains("Initializing 'com/sun/management/internal/DiagnosticCommandImpl'"));
    for (String name : CONFIGURED_ONCE) {
      assertFalse(initialised.contains("Initializing '" + name + "'"), name);
    }
    assertEquals(0, temporary.toFile().list().length);
    for (int cores : new int[] {2, 4}) {
      Jvm jvm = program(Directives.class, "print").on(jdk).flags("-Djava.io.tmpdir=" + temporary);
      String directives = analysing(jvm, cores).run().succeeded().out();
      assertEquals(cores == 2, directives.contains("dev/updraft/lift/"));
      assertEquals(cores == 2, directives.contains("dev/updraft/asm/"));
      assertFalse(directives.contains("objectweb"), directives);
    }
  }

  private static Jvm analysing(Jvm jvm, int cores) throws IOException {
    return jvm.flags("-XX:ActiveProcessorCount=" + cores, "-Dupdraft.simulated-clock=1")
        .agent(marking(Directives.class, "scale"), "backend=threads");
  }
}
