package dev.updraft.backend.tornado;

import static java.nio.file.FileVisitOption.FOLLOW_LINKS;

import dev.updraft.backend.DeviceException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ResolvedModule;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An installed TornadoVM. Its version only names it: what its drivers offer decides its use. */
public record Sdk(Path home, String version) {

  private static final String JARS = "share/java/tornado";

  /** The folder that the config names, else the one that started this JVM, else the variable's. */
  public static Optional<Path> home(@Nullable Path configured) {
    if (configured != null) {
      return Optional.of(configured);
    }
    // Every start asks this, so the usual case links no lambda.
    Optional<Path> ofLauncher = Optional.empty();
    for (ResolvedModule module : ModuleLayer.boot().configuration().modules()) {
      if (module.name().equals("tornado.runtime")) {
        ofLauncher = homeOf(module);
      }
    }
    String variable = System.getenv("TORNADOVM_HOME");
    return ofLauncher.isPresent() || variable == null || variable.isBlank()
        ? ofLauncher
        : Optional.of(Path.of(variable));
  }

  /**
   * Reads and checks a folder without running any of its code.
   *
   * @param jdk the feature release of the JVM that is to load it
   */
  static Sdk at(Path home, int jdk) {
    Path release = home.resolve("etc/tornado.release");
    Properties properties = new Properties();
    try (InputStream in = new FileInputStream(release.toFile())) {
      properties.load(in);
    } catch (IOException | IllegalArgumentException e) {
      throw new DeviceException(
          home + " is not a TornadoVM SDK: it has no readable etc/tornado.release", e);
    }
    Sdk sdk = new Sdk(home, properties.getProperty("version", "of unknown version").strip());
    Matcher built = Pattern.compile("-jdk([0-9]{1,3})").matcher(sdk.version);
    if (built.find() && Integer.parseInt(built.group(1)) > jdk) {
      throw new DeviceException(
          sdk + " needs JDK " + built.group(1) + ", and this JVM is JDK " + jdk);
    }
    if (sdk.flavors().isEmpty()) {
      throw new DeviceException(
          sdk + " has neither the OpenCL nor the CUDA back end: install an SDK with one of them");
    }
    return sdk;
  }

  /** The back ends that it was built with, best first. */
  List<TornadoBackend> flavors() {
    return Stream.of(TornadoBackend.values())
        .filter(backend -> Files.exists(library(backend)))
        .toList();
  }

  Path library(TornadoBackend backend) {
    return home.resolve("lib").resolve(System.mapLibraryName(backend.library()));
  }

  /** Its own jars and Graal's, which its classes refer to. */
  List<Path> jars() throws IOException {
    try (Stream<Path> files = Files.walk(home.resolve("share/java"), 2, FOLLOW_LINKS)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }

  @Override
  public String toString() {
    return "TornadoVM " + version + " in " + home;
  }

  private static Optional<Path> homeOf(ResolvedModule runtime) {
    return runtime
        .reference()
        .location()
        .filter(location -> "file".equals(location.getScheme()))
        .map(location -> Path.of(location).getParent())
        .filter(folder -> folder.endsWith(JARS))
        .map(folder -> folder.resolve("../../..").normalize());
  }
}
