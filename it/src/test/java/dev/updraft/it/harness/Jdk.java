package dev.updraft.it.harness;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** An installed JDK. */
public record Jdk(Path home, int release) {
  public static final Jdk CURRENT =
      new Jdk(Path.of(System.getProperty("java.home")), Runtime.version().feature());

  /** The newest of the JDKs that are installed beside the one that runs the tests. */
  public static final Jdk NEWEST = newest();

  static List<Jdk> all() {
    return Stream.of(CURRENT, NEWEST).distinct().toList();
  }

  public Path tool(String name) {
    return home.resolve("bin").resolve(name);
  }

  @Override
  public String toString() {
    return "JDK " + release;
  }

  private static Jdk newest() {
    try (Stream<Path> homes = Files.list(CURRENT.home.getParent())) {
      return homes
          .filter(home -> Files.exists(home.resolve("release")))
          .map(Jdk::at)
          .filter(jdk -> jdk.release > CURRENT.release)
          .max(Comparator.comparingInt(Jdk::release))
          .orElse(CURRENT);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Jdk at(Path home) {
    try (Reader reader = Files.newBufferedReader(home.resolve("release"))) {
      Properties release = new Properties();
      release.load(reader);
      String version = release.getProperty("JAVA_VERSION", "0");
      return new Jdk(home, Integer.parseInt(version.replaceAll("\"?(\\d+).*", "$1")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
