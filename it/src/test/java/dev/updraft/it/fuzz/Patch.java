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
 * Plants a bug in a copy of the agent, to show that the generated programs would find it.
 *
 * @param file a source file or a resource, from the project's root
 * @param old a regular expression
 */
record Patch(String file, String old, String fresh) {
  private static final String CLASSES = "META-INF/updraft";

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
    // The annotations of nullness are not in the jar, and ASM has another package there.
    String bare =
        source
            .replaceAll("import org.jspecify.*|@Nullable ", "")
            .replace("org.objectweb.asm", "dev.updraft.asm");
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
