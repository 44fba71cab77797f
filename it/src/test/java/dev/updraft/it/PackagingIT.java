package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Project;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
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
  void theJvmGeneratesNoClassForALambdaOfTheAgent() throws IOException {
    program(Scale.class)
        .flags("-Xlog:class+load:file=loaded.txt")
        .agent(marking(Scale.class, "scale"), "backend=threads", "when=always")
        .runLikePlain();

    List<String> loaded = Files.readAllLines(folder.resolve("loaded.txt"));
    assertTrue(loaded.stream().anyMatch(line -> line.contains("$$Function")));
    assertEquals(
        List.of(),
        loaded.stream()
            .filter(line -> line.matches(".* dev\\.updraft\\S*\\$\\$Lambda.*"))
            .toList());
  }
}
