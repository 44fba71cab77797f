package dev.updraft.residency.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedLimitTest {
  @Test
  void theLimitIsDividedAmongTheProcessesThatAreAlive(@TempDir Path cache) throws IOException {
    Path folder = cache.resolve("devices/gpu");
    AtomicLong clock = new AtomicLong();
    MemoryLimit limit = new SharedLimit(900, folder.toFile(), clock::get);
    assertEquals(900, limit.bytes());

    long parent = ProcessHandle.current().parent().orElseThrow().pid();
    Path other = Files.createFile(folder.resolve(Long.toString(parent)));
    Path ended = Files.createFile(folder.resolve(Integer.toString(Integer.MAX_VALUE)));
    clock.addAndGet(1_000_000_000);
    assertEquals(450, limit.bytes());
    assertFalse(Files.exists(ended));

    Files.delete(other);
    clock.addAndGet(1_000_000_000);
    assertEquals(900, limit.bytes());
    limit.close();
    assertEquals(0, folder.toFile().list().length);
  }
}
