package dev.updraft.backend;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class KernelCacheTest {
  private static final byte[] BINARY = {1, 2, 3};

  private final List<String> warnings = new CopyOnWriteArrayList<>();
  @TempDir Path parent;

  @Test
  void anEntryIsFoundByItsOwnKeyAlone() {
    cache(1000).store("a", BINARY);
    assertArrayEquals(BINARY, cache(1000).find("a").orElseThrow());
    assertTrue(cache(1000).find("b").isEmpty());
    assertEquals(List.of(), warnings);
  }

  @Test
  void aDamagedEntryIsAMissWithAWarningUntilItIsStoredAgain() throws IOException {
    KernelCache cache = cache(1000);
    cache.store("a", BINARY);
    Path file = entries().get(0);
    byte[] good = Files.readAllBytes(file);
    byte[] flipped = good.clone();
    flipped[good.length - 1] ^= 1;
    for (byte[] bad : List.of(flipped, Arrays.copyOf(good, good.length - 1), new byte[0])) {
      Files.write(file, bad);
      assertTrue(cache.find("a").isEmpty());
    }
    assertEquals(3, warnings.size());
    cache.store("a", BINARY);
    assertArrayEquals(BINARY, cache.find("a").orElseThrow());
  }

  @Test
  void readersNeverSeeAHalfWrittenEntry() {
    IntStream.range(0, 200)
        .parallel()
        .forEach(
            i -> {
              byte[] binary = new byte[100_000];
              Arrays.fill(binary, (byte) i);
              cache(1 << 24).store("shared", binary);
              byte[] found = cache(1 << 24).find("shared").orElseThrow();
              assertEquals(found[0], found[99_999]);
            });
    assertEquals(List.of(), warnings);
  }

  @Test
  void theLongestUnusedEntryGoesWhenTheCacheIsFull() throws IOException {
    KernelCache cache = cache(300);
    cache.store("used", new byte[100]);
    cache.store("unused", new byte[100]);
    for (Path file : entries()) {
      Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
    }
    assertTrue(cache.find("used").isPresent());
    cache.store("new", new byte[100]);
    assertTrue(cache.find("used").isPresent() && cache.find("new").isPresent());
    assertTrue(cache.find("unused").isEmpty());
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void theFolderIsPrivateAndIsNotUsedOnceOthersMayWriteToIt() throws IOException {
    cache(1000).store("a", BINARY);
    assertEquals("rwx------", permissions(parent.resolve("kernels")));
    assertEquals("rw-------", permissions(entries().get(0)));
    Files.setPosixFilePermissions(
        parent.resolve("kernels"), PosixFilePermissions.fromString("rwxrwxrwx"));
    KernelCache cache = cache(1000);
    assertTrue(cache.find("a").isEmpty());
    assertFalse(cache.enabled());
    assertEquals(1, warnings.size());
  }

  @Test
  void aFolderThatCannotBeMadeIsOneWarning() throws IOException {
    Files.writeString(parent.resolve("kernels"), "a file");
    KernelCache cache = cache(1000);
    cache.store("a", BINARY);
    cache.store("b", BINARY);
    assertTrue(cache.find("a").isEmpty());
    assertEquals(1, warnings.size());
    assertTrue(warnings.get(0).contains("UPDRAFT_CACHE"));
  }

  private KernelCache cache(long mostBytes) {
    return new KernelCache(parent.resolve("kernels"), mostBytes, warnings::add);
  }

  private List<Path> entries() throws IOException {
    try (Stream<Path> files = Files.list(parent.resolve("kernels"))) {
      return files.toList();
    }
  }

  private static String permissions(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }
}
