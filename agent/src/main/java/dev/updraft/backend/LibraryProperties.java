package dev.updraft.backend;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The system properties as the bundled JNA and JOCL see them, once {@link LibraryRewriter} has
 * redirected their calls. What they set stays here, and what the program has set for its own copies
 * of these libraries is hidden.
 */
public final class LibraryProperties {
  /** The prefixes of the properties that describe the machine and the JVM. */
  private static final List<String> SHARED = List.of("os.", "java.", "sun.", "native.");

  private static final Map<String, String> OWN = new ConcurrentHashMap<>();

  private LibraryProperties() {}

  public static @Nullable String getProperty(String key) {
    return getProperty(key, null);
  }

  public static @Nullable String getProperty(String key, @Nullable String otherwise) {
    String own = OWN.get(key);
    if (own != null) {
      return own;
    }
    boolean shared = SHARED.contains(key.substring(0, key.indexOf('.') + 1));
    return shared ? System.getProperty(key, otherwise) : otherwise;
  }

  public static @Nullable String setProperty(String key, String value) {
    return OWN.put(key, value);
  }

  public static boolean getBoolean(String key) {
    return Boolean.parseBoolean(getProperty(key));
  }
}
