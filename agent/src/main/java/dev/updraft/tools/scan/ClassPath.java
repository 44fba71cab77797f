package dev.updraft.tools.scan;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipOutputStream;

/**
 * A class path as plain jars and folders. It expands {@code lib/*} and a manifest's {@code
 * Class-Path} as the JVM does, and copies what a Spring Boot jar or a war holds to private files.
 */
public final class ClassPath implements AutoCloseable {
  private static final List<String> NESTED_ROOTS = List.of("BOOT-INF/", "WEB-INF/");
  private static final long MOST_UNPACKED_BYTES = 4L << 30;

  private final List<Path> entries = new ArrayList<>();
  private final Set<Path> seen = new HashSet<>();
  private final List<Path> temporary = new ArrayList<>();
  private long unpackedBytes;

  /** Reads the value of a {@code --class-path} option. */
  public ClassPath(String text) throws IOException {
    try {
      for (String part : text.split(File.pathSeparator)) {
        if (part.equals("*") || part.endsWith("/*") || part.endsWith(File.separator + "*")) {
          addJarsIn(Path.of(part.substring(0, part.length() - 1)));
        } else {
          add(Path.of(part));
        }
      }
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  public List<Path> entries() {
    return List.copyOf(entries);
  }

  @Override
  public void close() throws IOException {
    for (Path file : temporary) {
      Files.deleteIfExists(file);
    }
  }

  private void addJarsIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.sorted().toList()) {
        if (file.toString().toLowerCase(Locale.ROOT).endsWith(".jar")) {
          add(file);
        }
      }
    }
  }

  private void add(Path path) throws IOException {
    if (!Files.exists(path)) {
      throw new NoSuchFileException(path.toString());
    }
    if (!seen.add(path.toRealPath())) {
      return;
    }
    if (Files.isDirectory(path)) {
      addFolder(path.toRealPath());
      return;
    }
    try (JarFile jar = new JarFile(path.toFile(), false)) {
      addJar(path, jar);
    } catch (ZipException e) {
      throw new IOException(path + " is neither a folder nor a whole jar: " + e.getMessage(), e);
    }
  }

  private void addFolder(Path folder) throws IOException {
    for (String root : NESTED_ROOTS) {
      if (Files.isDirectory(folder.resolve(root + "classes"))) {
        add(folder.resolve(root + "classes"));
      }
      if (Files.isDirectory(folder.resolve(root + "lib"))) {
        addJarsIn(folder.resolve(root + "lib"));
      }
    }
    entries.add(folder);
  }

  private void addJar(Path path, JarFile jar) throws IOException {
    int before = entries.size();
    List<JarEntry> all = Collections.list(jar.entries());
    for (String root : NESTED_ROOTS) {
      unpackClasses(jar, all, root + "classes/");
      for (JarEntry entry : all) {
        if (entry.getName().startsWith(root + "lib/") && entry.getName().endsWith(".jar")) {
          try (OutputStream out = newEntry()) {
            copy(jar, entry, out);
          }
        }
      }
    }
    // A jar with nested classes has only its launcher at the top level, so it is not scanned
    // itself.
    if (entries.size() == before) {
      entries.add(path);
    }
    Manifest manifest = jar.getManifest();
    String links =
        manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
    for (String link : links == null ? List.<String>of() : List.of(links.strip().split(" +"))) {
      addLinked(path, link);
    }
  }

  /** The JVM passes over a manifest's entry that is missing, or is not a local file. */
  private void addLinked(Path jar, String link) throws IOException {
    Path linked;
    try {
      URI uri = jar.toUri().resolve(link);
      if (link.isEmpty() || !"file".equals(uri.getScheme())) {
        return;
      }
      linked = Path.of(uri);
    } catch (IllegalArgumentException e) {
      return;
    }
    if (Files.exists(linked)) {
      add(linked);
    }
  }

  private void unpackClasses(JarFile jar, List<JarEntry> all, String folder) throws IOException {
    List<JarEntry> classes =
        all.stream()
            .filter(entry -> entry.getName().startsWith(folder))
            .filter(entry -> entry.getName().endsWith(".class"))
            .toList();
    if (classes.isEmpty()) {
      return;
    }
    try (ZipOutputStream out = new ZipOutputStream(newEntry())) {
      out.setLevel(Deflater.NO_COMPRESSION);
      for (JarEntry entry : classes) {
        out.putNextEntry(new ZipEntry(entry.getName().substring(folder.length())));
        copy(jar, entry, out);
      }
    }
  }

  /**
   * Adds a temporary jar to the class path. Its name is generated, so that no name from within a
   * jar becomes the name of a file.
   */
  private OutputStream newEntry() throws IOException {
    Path file = Files.createTempFile("updraft-", ".jar");
    file.toFile().deleteOnExit();
    temporary.add(file);
    entries.add(file);
    return new BufferedOutputStream(Files.newOutputStream(file));
  }

  private void copy(JarFile jar, JarEntry entry, OutputStream out) throws IOException {
    try (InputStream in = jar.getInputStream(entry)) {
      byte[] buffer = new byte[8192];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        unpackedBytes += count;
        if (unpackedBytes > MOST_UNPACKED_BYTES) {
          throw new IOException(jar.getName() + ": its nested files are past the limit of 4 GB");
        }
        out.write(buffer, 0, count);
      }
    }
  }
}
