package dev.updraft.backend;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiled kernels on disk. An entry appears by an atomic rename and carries a digest of its key
 * and its content, so a driver never sees one that is cut short, damaged or meant for another
 * kernel. Entries are code, so a folder that another user could write to is not used.
 */
public final class KernelCache {
  /** Keeps nothing. */
  public static final KernelCache NONE = new KernelCache(null, 0, warning -> {});

  private static final long DEFAULT_BYTES = 256L << 20;
  private static final int DIGEST_BYTES = 32;
  private static final Pattern OWN_FILE = Pattern.compile("[0-9a-f]{64}(\\.bin|[0-9]+\\.tmp)");
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");

  private final long mostBytes;
  private final Consumer<String> warnings;
  private @Nullable Path folder;
  private boolean checked;

  /** Touches the disk at its first use. Past {@code mostBytes}, the longest unused entries go. */
  public KernelCache(@Nullable Path folder, long mostBytes, Consumer<String> warnings) {
    this.folder = folder;
    this.mostBytes = mostBytes;
    this.warnings = warnings;
  }

  /** In {@code UPDRAFT_CACHE}, which may also be {@code off}, or else among the user's caches. */
  public static KernelCache ofUser(Consumer<String> warnings) {
    String named = System.getenv().getOrDefault("UPDRAFT_CACHE", "");
    if (named.equals("off")) {
      return NONE;
    }
    String caches = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    Path base = Path.of(caches.isEmpty() ? System.getProperty("user.home") + "/.cache" : caches);
    if (named.isEmpty() && !base.isAbsolute()) {
      return NONE; // A user without a home, as in many containers.
    }
    Path root = named.isEmpty() ? base.resolve("updraft") : Path.of(named);
    return new KernelCache(root.resolve("kernels"), DEFAULT_BYTES, warnings);
  }

  /** Whether anything is kept, and so whether a binary is worth asking the driver for. */
  public boolean enabled() {
    return folder() != null;
  }

  /** Looks up a key, which must hold all that the binary depends on. */
  public Optional<byte[]> find(String key) {
    Path home = folder();
    if (home == null) {
      return Optional.empty();
    }
    Path file = home.resolve(name(key) + ".bin");
    try {
      if (!Files.exists(file)) {
        return Optional.empty();
      }
      byte[] entry = Files.size(file) <= mostBytes ? Files.readAllBytes(file) : new byte[0];
      if (entry.length > DIGEST_BYTES) {
        byte[] binary = Arrays.copyOfRange(entry, DIGEST_BYTES, entry.length);
        if (Arrays.equals(digest(key, binary), Arrays.copyOf(entry, DIGEST_BYTES))) {
          file.toFile().setLastModified(Instant.now().toEpochMilli());
          return Optional.of(binary);
        }
      }
      warnings.accept("a damaged entry of the kernel cache in " + home + " is compiled again");
      return Optional.empty();
    } catch (IOException e) {
      return Optional.empty(); // Another JVM has just evicted it.
    }
  }

  public void store(String key, byte[] binary) {
    Path home = folder();
    if (home == null) {
      return;
    }
    byte[] entry =
        ByteBuffer.allocate(DIGEST_BYTES + binary.length)
            .put(digest(key, binary))
            .put(binary)
            .array();
    try {
      Path partial = Files.createTempFile(home, name(key), ".tmp");
      try {
        Files.write(partial, entry);
        Files.move(partial, home.resolve(name(key) + ".bin"), StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
      evict(home);
    } catch (IOException e) {
      giveUp(home, e.toString());
    }
  }

  private void evict(Path home) throws IOException {
    record Entry(Path file, long bytes, FileTime used) {}
    List<Entry> entries = new ArrayList<>();
    try (Stream<Path> files = Files.list(home)) {
      files
          .map(Path::toFile)
          .filter(file -> OWN_FILE.matcher(file.getName()).matches())
          .forEach(
              f ->
                  entries.add(
                      new Entry(f.toPath(), f.length(), FileTime.fromMillis(f.lastModified()))));
    }
    entries.sort(Comparator.comparing(Entry::used).reversed());
    long total = 0;
    for (Entry entry : entries) {
      total += entry.bytes();
      if (total > mostBytes) {
        Files.deleteIfExists(entry.file());
      }
    }
  }

  private synchronized @Nullable Path folder() {
    Path home = folder;
    if (home != null && !checked) {
      checked = true;
      try {
        if (!createPrivately(home)) {
          giveUp(home, "other users have access to it");
        }
      } catch (IOException e) {
        giveUp(home, e.toString());
      }
    }
    return folder;
  }

  private static boolean createPrivately(Path home) throws IOException {
    if (Files.getFileAttributeView(home, PosixFileAttributeView.class) == null) {
      Files.createDirectories(home); // Windows: a folder in the profile inherits its privacy.
      return true;
    }
    Files.createDirectories(home, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
    PosixFileAttributes attributes = Files.readAttributes(home, PosixFileAttributes.class);
    // A new file's owner is this process's user, even one that has no name.
    Path own = Files.createTempFile(home, "owner", ".tmp");
    try {
      return OWNER_ONLY.containsAll(attributes.permissions())
          && attributes.owner().equals(Files.getOwner(own));
    } finally {
      Files.delete(own);
    }
  }

  private synchronized void giveUp(Path home, String reason) {
    if (folder != null) {
      folder = null;
      warnings.accept(
          "kernels are not cached in "
              + home
              + ": "
              + reason
              + ". Set UPDRAFT_CACHE to another folder, or to off");
    }
  }

  private static String name(String key) {
    return HexFormat.of().formatHex(digest(key, new byte[0]));
  }

  private static byte[] digest(String key, byte[] binary) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(key.getBytes(StandardCharsets.UTF_8));
      return digest.digest(binary);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java platform has SHA-256", e);
    }
  }
}
