package dev.updraft.residency.memory;

import dev.updraft.support.CacheFolder;
import dev.updraft.support.PrivateFiles;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/**
 * A limit on device memory that is divided evenly among the JVMs that use one GPU. Each keeps an
 * empty file, named by its process id, in a folder for that GPU. The files of processes that have
 * ended are removed by whoever finds them.
 */
public final class SharedLimit implements MemoryLimit {
  private static final long RECOUNT_NANOS = 1_000_000_000;

  private final long whole;
  private final File folder;
  private final File own;
  private final LongSupplier clock;
  private long countedAt;
  private int users;

  /** {@code clock} gives nanoseconds. */
  SharedLimit(long whole, File folder, LongSupplier clock) {
    this.whole = whole;
    this.folder = folder;
    this.clock = clock;
    own = new File(folder, Long.toString(ProcessHandle.current().pid()));
    try {
      Files.createDirectories(folder.toPath(), PrivateFiles.ownerOnly(folder.toPath()));
      own.createNewFile();
    } catch (IOException e) {
      // Other JVMs will not know of this one, which only leaves them a larger limit.
    }
    count();
  }

  /** Joins the users of a device. Without a cache folder the limit is not shared. */
  public static MemoryLimit of(long whole, String deviceId) {
    Path devices = CacheFolder.resolve("devices");
    if (devices == null) {
      return () -> whole;
    }
    String name = Integer.toHexString((machine() + deviceId).hashCode());
    return new SharedLimit(whole, devices.resolve(name).toFile(), System::nanoTime);
  }

  @Override
  public synchronized long bytes() {
    if (clock.getAsLong() - countedAt >= RECOUNT_NANOS) {
      count();
    }
    return whole / users;
  }

  @Override
  public void close() {
    own.delete();
  }

  private synchronized void count() {
    int others = 0;
    File[] files = folder.listFiles();
    for (File file : files == null ? new File[0] : files) {
      if (!file.equals(own) && file.getName().matches("[0-9]{1,18}")) {
        if (ProcessHandle.of(Long.parseLong(file.getName())).isPresent()) {
          others++;
        } else {
          file.delete();
        }
      }
    }
    users = 1 + others;
    countedAt = clock.getAsLong();
  }

  /** Machines and containers may share a cache folder, but their process ids mean nothing here. */
  private static String machine() {
    try (InputStream in = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8)
          + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
    } catch (IOException e) {
      return System.getenv().getOrDefault("COMPUTERNAME", "");
    }
  }
}
