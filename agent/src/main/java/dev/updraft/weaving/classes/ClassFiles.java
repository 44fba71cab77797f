package dev.updraft.weaving.classes;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** Where the bytes of a loaded class come from. */
interface ClassFiles {

  /** The class as the JVM runs it, less the agent's own weaving. */
  Optional<byte[]> read(Class<?> type);

  /** The file that the class was presumably loaded from. */
  static Optional<byte[]> resource(Class<?> type) {
    try (InputStream in =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      return in == null ? Optional.empty() : Optional.of(in.readAllBytes());
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
