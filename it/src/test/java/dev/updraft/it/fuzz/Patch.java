package dev.updraft.it.fuzz;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Changes some text in a copy of the agent, such as to plant a bug that the programs must find.
 *
 * @param file a source file or a resource, from the project's root
 * @param old a regular expression
 */
record Patch(String file, String old, String fresh) {
  /**
   * Has {@code threads} start at a loop's end. A short loop is often over before a second thread
   * wakes, and in its own order a dependence that was overlooked does no harm.
   */
  private static final Patch BACKWARDS =
      new Patch(
          "agent/src/main/java/dev/updraft/execution/threads/Workers.java",
          "work.run\\(worker, chunk\\)",
          "work.run(worker, chunks - 1 - chunk)");

  private static final String VARIANTS =
      "analysis/src/main/java/dev/updraft/bind/VariantSelection.java";

  /** Has kernels tiled, relayed and unrolled at sizes that a test can afford. */
  private static final Patch EARLY_SCHEDULES =
      new Patch(
          VARIANTS, "(?<=pointsPerThread \\* )BUSY_THREADS|(?<=>= )(LONG_LOOP|WORTH_\\w+)", "4");

  private static final String CLASSES = "META-INF/updraft";

  /** A copy of the agent that must be just as right, and in which more bugs would show. */
  static Path stressed(Path root, Path agent, Path scratch) throws IOException {
    return EARLY_SCHEDULES.apply(root, BACKWARDS.apply(root, agent, scratch), scratch);
  }

  /** Returns the copy, which lies somewhere below {@code scratch}. */
  Path apply(Path root, Path agent, Path scratch) throws IOException {
    Path folder = Files.createTempDirectory(scratch, "patch").toAbsolutePath();
    String text = Files.readString(root.resolve(file));
    String changed = text.replaceAll(old, fresh);
    if (changed.equals(text)) {
      throw new IllegalStateException(file + " no longer holds '" + old + "'");
    }
    Path jar = Files.copy(agent, folder.resolve("patched.jar"));
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      Path classes = zip.getPath(CLASSES);
      String name = file.substring(file.indexOf("dev/updraft/"));
      if (name.endsWith(".java")) {
        copy(compile(changed, classes, folder), classes);
      } else {
        Files.writeString(classes.resolve(name), changed);
      }
    }
    return jar;
  }

  private Path compile(String source, Path classes, Path folder) throws IOException {
    Path unpacked = folder.resolve("unpacked");
    Path out = Files.createDirectory(folder.resolve("changed"));
    copy(classes, unpacked);
    String name = Path.of(file).getFileName().toString().replace(".java", "");
    // The annotations of nullness are not in the jar.
    String bare = source.replaceAll("import org.jspecify.*|@Nullable ", "");
    Map<String, String> errors = Compiler.JAVAC.compile(Map.of(name, bare), unpacked, out);
    if (!errors.isEmpty()) {
      throw new IllegalStateException(errors.toString());
    }
    return out;
  }

  private static void copy(Path from, Path to) throws IOException {
    List<Path> files;
    try (Stream<Path> walk = Files.walk(from)) {
      files = walk.filter(Files::isRegularFile).toList();
    }
    for (Path source : files) {
      Path target = to.resolve(from.relativize(source).toString());
      Files.createDirectories(target.getParent());
      Files.copy(source, target, StandardCopyOption.REPLACE_EXISTING);
    }
  }
}
