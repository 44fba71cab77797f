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
 * A wrong line in a copy of the agent, which the generated programs must notice.
 *
 * @param file a source file or a resource, from the project's root
 */
record PlantedBug(String file, String right, String wrong) {
  private static final String CLASSES = "META-INF/updraft";

  /** Writes the copy into an empty folder. */
  Path plant(Path root, Path agent, Path folder) throws IOException {
    String text = Files.readString(root.resolve(file));
    if (!text.contains(right)) {
      throw new IllegalStateException(file + " no longer holds '" + right + "': plant another bug");
    }
    Path jar = Files.copy(agent, folder.resolve("planted.jar"));
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      Path classes = zip.getPath(CLASSES);
      String name = file.substring(file.indexOf("dev/updraft/"));
      if (name.endsWith(".java")) {
        copy(compile(text.replace(right, wrong), classes, folder), classes);
      } else {
        Files.writeString(classes.resolve(name), text.replace(right, wrong));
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
