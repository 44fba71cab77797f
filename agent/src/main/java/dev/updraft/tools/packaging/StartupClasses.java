package dev.updraft.tools.packaging;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Lists the classes that the agent loads on spare cores as it starts. They are those that it loads
 * in two training runs of {@link TrainingProgram}, in the order in which it needs them there.
 */
final class StartupClasses {
  static final String FILE = "startup-classes.txt";

  private static final String PROGRAM = TrainingProgram.class.getName();
  private static final String CONFIG = "config.yaml";

  private final Path jar;
  private final Set<String> isolated;
  private final Path folder;

  private StartupClasses(Path jar, Set<String> isolated, Path folder) {
    this.jar = jar.toAbsolutePath();
    this.isolated = isolated;
    this.folder = folder.toAbsolutePath();
  }

  /**
   * Returns a line of binary names for the start, and one for the first analysis.
   *
   * @param jar an agent whose own list is empty
   * @param isolated the binary names of the classes in its isolated loader
   * @param folder where the runs may leave their files
   */
  static String list(Path jar, Set<String> isolated, Path folder)
      throws IOException, InterruptedException {
    StartupClasses runs = new StartupClasses(jar, isolated, folder);
    runs.install();
    // The first run weaves guards too. Its loops are too short to start a driver.
    List<String> start = runs.loadedWith("backend=opencl");
    List<String> analysis = runs.loadedWith("backend=threads,when=always");
    analysis.removeAll(start);
    return String.join(" ", start) + "\n" + String.join(" ", analysis);
  }

  /** The program must be alone on its class path, or the JVM would find the agent there. */
  private void install() throws IOException {
    String name = PROGRAM.replace('.', '/') + ".class";
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    try (InputStream in = TrainingProgram.class.getResourceAsStream("/" + name)) {
      Files.write(file, Objects.requireNonNull(in).readAllBytes());
    }
    Files.writeString(folder.resolve(CONFIG), "offload:\n  - method: '" + PROGRAM + "#step'\n");
  }

  private List<String> loadedWith(String options) throws IOException, InterruptedException {
    File log = folder.resolve("loaded.txt").toFile();
    ProcessBuilder command =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xlog:class+load::none",
                "-javaagent:" + jar + "=" + CONFIG + "," + options,
                "-cp",
                ".",
                PROGRAM)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log);
    command.environment().put("UPDRAFT_CACHE", "off");
    if (command.start().waitFor() != 0) {
      throw new IOException("the agent failed in a training run; see " + log);
    }
    List<String> loaded = new ArrayList<>();
    for (String line : Files.readAllLines(log.toPath(), StandardCharsets.ISO_8859_1)) {
      String name = line.split(" ", 2)[0];
      if (isolated.contains(name)) {
        loaded.add(name);
      }
    }
    return loaded;
  }
}
