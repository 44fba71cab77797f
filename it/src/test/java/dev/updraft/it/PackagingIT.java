package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import programs.Scale;

/** The build rewrites the classes in the agent's jar, which no unit test runs. */
class PackagingIT extends JvmTest {
  private static final String FOLDER = "META-INF/updraft/";

  @Test
  void everyRewrittenClassPassesTheVerifier() throws IOException, ClassNotFoundException {
    URL classes = new URL("jar:" + Project.AGENT.toUri() + "!/" + FOLDER);
    List<String> verified = new ArrayList<>();
    try (ZipFile jar = new ZipFile(Project.AGENT.toFile());
        var loader =
            new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
      for (String path : jar.stream().map(ZipEntry::getName).toList()) {
        if (path.matches(FOLDER + "(dev/updraft|org/(jocl|snakeyaml)|com/sun/jna)/[^-]*\\.class")) {
          String name = path.substring(FOLDER.length(), path.lastIndexOf('.')).replace('/', '.');
          // Reflection on a class's members links it.
          loader.loadClass(name).getConstructors();
          verified.add(name);
        }
      }
    }
    assertTrue(
        verified.containsAll(List.of("org.jocl.CL", "dev.updraft.startup.boot.Boot$$Function0")));
  }

  @Test
  void everyLibraryInTheJarHasItsLicence() throws IOException {
    String licences = "META-INF/licenses/";
    try (ZipFile jar = new ZipFile(Project.AGENT.toFile())) {
      List<String> paths = jar.stream().map(ZipEntry::getName).toList();
      String index =
          new String(
              jar.getInputStream(jar.getEntry(licences + "README")).readAllBytes(),
              StandardCharsets.UTF_8);
      List<MatchResult> rows =
          Pattern.compile("(?m)^([a-z-]+)  +(\\S+) ").matcher(index).results().toList();
      for (MatchResult row : rows) {
        String file = licences + row.group(1) + "/(META-INF/)?(LICENSE|NOTICE)";
        assertTrue(paths.stream().anyMatch(path -> path.matches(file)), file);
      }
      for (String path : paths) {
        if (path.endsWith(".class") && !path.contains("dev/updraft/")) {
          assertTrue(rows.stream().anyMatch(row -> path.startsWith(FOLDER + row.group(2))), path);
        }
      }
      for (String library : List.of("jackson-core", "byte-buddy-agent")) {
        assertTrue(paths.contains(licences + library + "/META-INF/NOTICE"), library);
      }
      assertTrue(paths.contains(licences + "jna/META-INF/AL2.0"));
    }
  }

  @Test
  void theJvmGeneratesNoClassForALambdaOfTheAgent() throws IOException {
    // The plain JVM runs without the flag, or both would write one file.
    Run run =
        program(Scale.class)
            .flags("-Xlog:class+load:file=loaded.txt")
            .agent(marking(Scale.class, "scale"), "backend=threads", "when=always")
            .run();
    assertEquals(program(Scale.class).run().out(), run.succeeded().out());

    List<String> loaded = Files.readAllLines(folder.resolve("loaded.txt"));
    assertTrue(loaded.stream().anyMatch(line -> line.contains("$$Function")));
    assertEquals(
        List.of(),
        loaded.stream()
            .filter(line -> line.matches(".* dev\\.updraft\\S*\\$\\$Lambda.*"))
            .toList());
  }
}
