package dev.updraft.tools.packaging;

import dev.updraft.backend.LibraryRewriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;

/**
 * Makes the agent's jar from the assembled one. It confines the bundled libraries, and moves work
 * from the start of every JVM into the build. Otherwise the JVM would link each {@code
 * invokedynamic} by generating classes, and would decompress each class that it loads.
 */
public final class AgentJar {
  private static final String FOLDER = "META-INF/updraft/";
  private static final String SUFFIX = ".class";

  private AgentJar() {}

  /** Takes the assembled jar, and the jar to write. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Map<String, byte[]> files = read(Path.of(arguments[0]));
    Map<String, ClassNode> classes = new TreeMap<>();
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      if (isClassIn(file.getKey(), "com/sun/jna/", "org/jocl/")) {
        file.setValue(LibraryRewriter.rewrite(file.getValue(), true));
      } else if (isClassIn(file.getKey(), "dev/updraft/", "org/snakeyaml/")) {
        ClassNode type = new ClassNode();
        new ClassReader(file.getValue()).accept(type, 0);
        classes.put(type.name, type);
      }
    }
    rewrite(classes);
    for (ClassNode type : classes.values()) {
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      files.put(FOLDER + type.name + SUFFIX, writer.toByteArray());
    }
    Map<String, byte[]> relocated = new LinkedHashMap<>(AsmRelocation.apply(files));
    Set<String> names =
        relocated.keySet().stream()
            .filter(path -> isClassIn(path, ""))
            .map(path -> path.substring(FOLDER.length(), path.length() - SUFFIX.length()))
            .map(name -> name.replace('/', '.'))
            .collect(Collectors.toSet());
    Path jar = Path.of(arguments[1]);
    relocated.put(FOLDER + StartupClasses.FILE, new byte[0]);
    write(relocated, jar);
    String list = StartupClasses.list(jar, names, jar.resolveSibling("training"));
    relocated.put(FOLDER + StartupClasses.FILE, list.getBytes(StandardCharsets.UTF_8));
    write(relocated, jar);
  }

  /** Changes the classes, which must be whole nests, and adds one for each lambda. */
  static void rewrite(Map<String, ClassNode> classes) {
    classes.values().forEach(SortCalls::redirect);
    classes.values().forEach(RecordMethods::expand);
    LambdaExpansion.expand(classes);
  }

  private static boolean isClassIn(String path, String... packages) {
    for (String name : packages) {
      if (path.startsWith(FOLDER + name) && path.endsWith(SUFFIX)) {
        return true;
      }
    }
    return false;
  }

  private static Map<String, byte[]> read(Path jar) throws IOException {
    Map<String, byte[]> files = new LinkedHashMap<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        try (InputStream in = zip.getInputStream(entry)) {
          files.put(entry.getName(), in.readAllBytes());
        }
      }
    }
    return files;
  }

  private static void write(Map<String, byte[]> files, Path jar) throws IOException {
    try (ZipOutputStream zip =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        ZipEntry entry = new ZipEntry(file.getKey());
        if (isClassIn(file.getKey(), "dev/updraft/", "org/snakeyaml/")
            || file.getKey().endsWith(StartupClasses.FILE)) {
          CRC32 checksum = new CRC32();
          checksum.update(file.getValue());
          entry.setMethod(ZipEntry.STORED);
          entry.setSize(file.getValue().length);
          entry.setCrc(checksum.getValue());
        }
        zip.putNextEntry(entry);
        zip.write(file.getValue());
      }
    }
  }
}
