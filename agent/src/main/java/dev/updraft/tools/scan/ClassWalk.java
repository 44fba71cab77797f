package dev.updraft.tools.scan;

import dev.updraft.log.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** Reads the classes of a class path. As for the JVM, the first entry that has a class wins. */
public final class ClassWalk {
  private static final String SUFFIX = ".class";
  private static final int LARGEST_CLASS = 16 << 20;

  /** A jar's entry or a file. */
  private interface Opener {
    InputStream open() throws IOException;
  }

  private final Map<Path, List<String>> names = new LinkedHashMap<>();
  private final Consumer<String> messages;
  private int unreadable;
  private String firstProblem = "";

  /**
   * Lists the classes.
   *
   * @param messages takes progress and warnings
   */
  public ClassWalk(List<Path> entries, Consumer<String> messages) throws IOException {
    this.messages = messages;
    Set<String> seen = new HashSet<>();
    for (Path entry : entries) {
      names.put(
          entry,
          filesIn(entry).stream()
              .filter(file -> file.endsWith(SUFFIX) && !file.contains("-INF/"))
              .map(file -> file.substring(0, file.length() - SUFFIX.length()))
              .filter(name -> !name.endsWith("module-info") && seen.add(name))
              .sorted()
              .toList());
    }
    if (seen.isEmpty()) {
      throw new IOException("the class path holds no class; for a folder of jars write 'lib/*'");
    }
  }

  /** The internal names of all classes. */
  public List<String> names() {
    return names.values().stream().flatMap(List::stream).toList();
  }

  /** Visits the classes with wanted names, and returns how many those are. */
  public int visit(Predicate<String> wanted, Consumer<ClassNode> visitor) throws IOException {
    int count = (int) names().stream().filter(wanted).count();
    ScanProgress progress = new ScanProgress(count, messages, System::nanoTime);
    for (Map.Entry<Path, List<String>> entry : names.entrySet()) {
      Path path = entry.getKey();
      try (JarFile jar = Files.isDirectory(path) ? null : open(path)) {
        for (String name : entry.getValue().stream().filter(wanted).toList()) {
          Opener opener =
              jar == null
                  ? () -> Files.newInputStream(path.resolve(name + SUFFIX))
                  : () -> jar.getInputStream(jar.getEntry(name + SUFFIX));
          read(name, opener, visitor);
          progress.advance();
        }
      }
    }
    if (unreadable > 0) {
      String classes = Units.count(unreadable, "class", "classes");
      messages.accept("warning: " + classes + " could not be read, the first " + firstProblem);
    }
    return count;
  }

  private static List<String> filesIn(Path entry) throws IOException {
    if (Files.isDirectory(entry)) {
      try (Stream<Path> files = Files.walk(entry)) {
        return files.map(file -> entry.relativize(file).toString().replace('\\', '/')).toList();
      }
    }
    try (JarFile jar = open(entry)) {
      return jar.versionedStream().map(JarEntry::getName).toList();
    }
  }

  private static JarFile open(Path jar) throws IOException {
    return new JarFile(jar.toFile(), false, ZipFile.OPEN_READ, Runtime.version());
  }

  private void read(String name, Opener opener, Consumer<ClassNode> visitor) {
    try (InputStream in = opener.open()) {
      byte[] bytes = in.readNBytes(LARGEST_CLASS + 1);
      if (bytes.length > LARGEST_CLASS) {
        throw new IOException("it is larger than the limit of 16 MB");
      }
      ClassNode type = new ClassNode();
      new ClassReader(bytes).accept(type, ClassReader.SKIP_FRAMES);
      if (!name.equals(type.name)) {
        throw new IOException("it holds " + type.name + "; name the folder above the packages");
      }
      visitor.accept(type);
    } catch (IOException | RuntimeException e) {
      if (unreadable++ == 0) {
        firstProblem = name + SUFFIX + ": " + (e instanceof IOException ? e.getMessage() : e);
      }
    }
  }
}
