package dev.updraft.support;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where the agent keeps files between runs: in {@code UPDRAFT_CACHE}, or else among the user's
 * caches.
 */
public final class CacheFolder {
  private CacheFolder() {}

  /**
   * Returns a path in the cache, or null if the variable says {@code off} or the user has no home
   * directory, as in many containers.
   */
  public static @Nullable Path resolve(String name) {
    String named = System.getenv().getOrDefault("UPDRAFT_CACHE", "");
    if (!named.isEmpty()) {
      return named.equals("off") ? null : Path.of(named, name);
    }
    String caches = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    Path base = Path.of(caches.isEmpty() ? System.getProperty("user.home") + "/.cache" : caches);
    return base.isAbsolute() ? base.resolve("updraft").resolve(name) : null;
  }
}
