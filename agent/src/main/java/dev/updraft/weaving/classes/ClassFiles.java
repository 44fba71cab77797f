package dev.updraft.weaving.classes;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** Where the bytes of a loaded class come from. */
interface ClassFiles {

  /** Returns the class file as the JVM runs it, but without the agent's own weaving. */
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
