package dev.updraft.scan;

import dev.updraft.flow.MethodFlow;
import dev.updraft.log.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** One pass over a class path. With a profile it reads only the methods that were sampled. */
public final class Scan {
  private static final String SUFFIX = ".class";
  private static final int LARGEST_CLASS = 16 << 20;

  /** A jar's entry or a file. */
  private interface Opener {
    InputStream open() throws IOException;
  }

  private final Judge judge;
  private final @Nullable Profile profile;
  private final Consumer<String> messages;
  private final List<Finding> findings = new ArrayList<>();
  private int classes;
  private int unreadable;
  private String firstProblem = "";

  /**
   * Runs the scan.
   *
   * @param messages takes progress and warnings
   */
  public Scan(List<Path> entries, Judge judge, @Nullable Profile profile, Consumer<String> messages)
      throws IOException {
    this.judge = judge;
    this.profile = profile;
    this.messages = messages;
    Map<Path, List<String>> work = classesOf(entries);
    Progress progress = new Progress(classes, messages, System::nanoTime);
    for (Map.Entry<Path, List<String>> entry : work.entrySet()) {
      read(entry.getKey(), entry.getValue(), progress);
    }
    if (unreadable > 0) {
      String count = Units.count(unreadable, "class", "classes");
      messages.accept("warning: " + count + " could not be read, the first " + firstProblem);
    }
  }

  /** Writes a config that marks at most {@code top} methods, and says how many it marks. */
  public void writeConfig(int top, PrintWriter out) {
    int marked = new StarterConfig(findings, profile, out).write(top);
    messages.accept(
        "marked %s after reading %s"
            .formatted(
                Units.count(marked, "method", "methods"),
                Units.count(classes, "class", "classes")));
  }

  /** As on a class path, the first entry that has a class wins. */
  private Map<Path, List<String>> classesOf(List<Path> entries) throws IOException {
    Predicate<String> wanted =
        profile == null
            ? file -> true
            : profile.methods().stream()
                    .map(method -> method.owner() + SUFFIX)
                    .collect(Collectors.toSet())
                ::contains;
    Set<String> seen = new HashSet<>();
    Map<Path, List<String>> work = new LinkedHashMap<>();
    for (Path entry : entries) {
      List<String> own = new ArrayList<>();
      for (String file : filesIn(entry)) {
        boolean isClass = file.endsWith(SUFFIX) && !file.contains("-INF/");
        if (isClass && seen.add(file) && wanted.test(file)) {
          own.add(file);
        }
      }
      work.put(entry, own);
      classes += own.size();
    }
    if (seen.isEmpty()) {
      throw new IOException("the class path holds no class; for a folder of jars write 'lib/*'");
    }
    return work;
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

  private void read(Path entry, List<String> files, Progress progress) throws IOException {
    try (JarFile jar = Files.isDirectory(entry) ? null : open(entry)) {
      for (String file : files) {
        read(
            file,
            jar == null
                ? () -> Files.newInputStream(entry.resolve(file))
                : () -> jar.getInputStream(jar.getEntry(file)));
        progress.advance();
      }
    }
  }

  private void read(String file, Opener opener) {
    try (InputStream in = opener.open()) {
      byte[] bytes = in.readNBytes(LARGEST_CLASS + 1);
      if (bytes.length > LARGEST_CLASS) {
        throw new IOException("it is larger than the limit of 16 MB");
      }
      ClassNode type = new ClassNode();
      new ClassReader(bytes).accept(type, ClassReader.SKIP_FRAMES);
      if (!file.equals(type.name + SUFFIX)) {
        throw new IOException("it holds " + type.name + "; name the folder above the packages");
      }
      type.methods.forEach(code -> examine(type.name, code));
    } catch (IOException | RuntimeException e) {
      if (unreadable++ == 0) {
        firstProblem = file + ": " + (e instanceof IOException ? e.getMessage() : e);
      }
    }
  }

  private void examine(String owner, MethodNode code) {
    Method method = new Method(owner, code.name, code.desc);
    if (code.instructions.size() == 0 || (profile != null && !profile.methods().contains(method))) {
      return;
    }
    MethodFlow flow = MethodFlow.of(owner, code);
    if (!flow.loops().isEmpty()) {
      Finding finding = Finding.of(method, flow, judge);
      if (finding.offloadable() || profile != null) {
        findings.add(finding);
      }
    }
  }
}
