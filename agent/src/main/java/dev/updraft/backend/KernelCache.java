package dev.updraft.backend;

import dev.updraft.support.CacheFolder;
import dev.updraft.support.PrivateFiles;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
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
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Compiled kernels on disk. An entry appears by an atomic rename and carries its whole key and a
 * checksum, so a driver never sees one that is cut short, damaged or meant for another kernel.
 * Entries are code, so a folder that another user could write to is not used.
 *
 * <p>Message digests and channels are avoided. Their first use makes the JDK read its security and
 * network properties, which the program may be yet to set.
 */
public final class KernelCache {
  /** Keeps nothing. */
  public static final KernelCache NONE = new KernelCache(null, 0, warning -> {});

  private static final long DEFAULT_BYTES = 256L << 20;
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final Pattern OWN_FILE = Pattern.compile("[0-9a-f]{16,64}\\.bin");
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

  /** In the {@link CacheFolder}. */
  public static KernelCache ofUser(Consumer<String> warnings) {
    Path folder = CacheFolder.resolve("kernels");
    return folder == null ? NONE : new KernelCache(folder, DEFAULT_BYTES, warnings);
  }

  /** Whether anything is kept, and so whether a binary is worth asking the driver for. */
  public boolean enabled() {
    return folder() != null;
  }

  /** Looks up a key, which must hold all that the binary depends on. */
  public Optional<byte[]> find(String key) {
    Path directory = folder();
    if (directory == null) {
      return Optional.empty();
    }
    Path file = directory.resolve(name(key) + ".bin");
    try {
      if (!Files.exists(file)) {
        return Optional.empty();
      }
      byte[] entry;
      try (InputStream in = new FileInputStream(file.toFile())) {
        entry = Files.size(file) <= mostBytes ? in.readAllBytes() : new byte[0];
      }
      ByteBuffer header = ByteBuffer.wrap(entry);
      if (entry.length >= HEADER_BYTES && header.getLong() == checksum(entry, Long.BYTES)) {
        int keyBytes = header.getInt();
        if (!key.equals(new String(entry, HEADER_BYTES, keyBytes, StandardCharsets.UTF_8))) {
          return Optional.empty(); // Two keys have the same name.
        }
        file.toFile().setLastModified(System.currentTimeMillis());
        return Optional.of(Arrays.copyOfRange(entry, HEADER_BYTES + keyBytes, entry.length));
      }
      warnings.accept("a damaged entry of the kernel cache in " + directory + " is compiled again");
      return Optional.empty();
    } catch (IOException e) {
      return Optional.empty(); // Another JVM has just evicted it.
    }
  }

  public void store(String key, byte[] binary) {
    Path directory = folder();
    if (directory == null) {
      return;
    }
    byte[] keyBytes = key.getBytes(StandardCharsets.UTF_8);
    ByteBuffer entry = ByteBuffer.allocate(HEADER_BYTES + keyBytes.length + binary.length);
    entry.putLong(0).putInt(keyBytes.length).put(keyBytes).put(binary);
    entry.putLong(0, checksum(entry.array(), Long.BYTES));
    try {
      Path scratch = PrivateFiles.folderIn(directory);
      try {
        Path partial = scratch.resolve("entry");
        try (OutputStream out = new FileOutputStream(partial.toFile())) {
          out.write(entry.array());
        }
        if (PrivateFiles.hasPermissions(partial)) {
          Files.setPosixFilePermissions(partial, PosixFilePermissions.fromString("rw-------"));
        }
        Files.move(partial, directory.resolve(name(key) + ".bin"), StandardCopyOption.ATOMIC_MOVE);
      } finally {
        PrivateFiles.delete(scratch);
      }
      evict(directory);
    } catch (IOException e) {
      giveUp(directory, e.toString());
    }
  }

  private void evict(Path directory) throws IOException {
    record Entry(Path file, long bytes, FileTime used) {}
    List<Entry> entries = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory)) {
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
    Path directory = folder;
    if (directory != null && !checked) {
      checked = true;
      try {
        if (!createPrivately(directory)) {
          giveUp(directory, "other users have access to it");
        }
      } catch (IOException e) {
        giveUp(directory, e.toString());
      }
    }
    return folder;
  }

  private static boolean createPrivately(Path directory) throws IOException {
    Files.createDirectories(directory, PrivateFiles.ownerOnly(directory));
    if (!PrivateFiles.hasPermissions(directory)) {
      return true;
    }
    PosixFileAttributes attributes = Files.readAttributes(directory, PosixFileAttributes.class);
    // A new folder's owner is this process's user, even one that has no name.
    Path own = PrivateFiles.folderIn(directory);
    try {
      return OWNER_ONLY.containsAll(attributes.permissions())
          && attributes.owner().equals(Files.getOwner(own));
    } finally {
      Files.delete(own);
    }
  }

  private synchronized void giveUp(Path directory, String reason) {
    if (folder != null) {
      folder = null;
      warnings.accept(
          "kernels are not cached in "
              + directory
              + ": "
              + reason
              + ". Set UPDRAFT_CACHE to another folder, or to off");
    }
  }

  private static String name(String key) {
    return HexFormat.of().toHexDigits(checksum(key.getBytes(StandardCharsets.UTF_8), 0));
  }

  /** Two different polynomials give 64 bits. */
  private static long checksum(byte[] bytes, int from) {
    CRC32 high = new CRC32();
    CRC32C low = new CRC32C();
    high.update(bytes, from, bytes.length - from);
    low.update(bytes, from, bytes.length - from);
    return high.getValue() << Integer.SIZE | low.getValue();
  }
}
