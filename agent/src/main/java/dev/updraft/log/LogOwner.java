package dev.updraft.log;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;

/**
 * Finds out whether another process is writing a log, as the parent of a child JVM is.
 *
 * <p>Linux shows every process's open files, so no lock is taken there. A lock would be lost as
 * soon as the program read its own log. It also needs a channel, and the first channel makes the
 * JDK read {@code java.net.preferIPv4Stack}, which a program may set as late as in {@code main}.
 */
final class LogOwner {
  private static final File PROCESSES = new File("/proc");
  private static final boolean LISTED = new File(PROCESSES, "self/fd").isDirectory();

  private LogOwner() {}

  /**
   * Says whether this process is the only writer. It must have opened the file before it asks, so
   * that of two processes that start together at least one sees the other.
   *
   * @param created whether this process has just created the file
   */
  static boolean claim(Path log, FileOutputStream opened, boolean created) throws IOException {
    if (!LISTED) {
      return lock(opened);
    }
    // In the middle of a rotation, the owner has only the older file open.
    if (created && !Files.exists(LogFile.olderPart(log))) {
      return true;
    }
    Path real = log.toRealPath();
    String self = Files.readSymbolicLink(PROCESSES.toPath().resolve("self")).toString();
    for (String process : namesIn(PROCESSES)) {
      if (Character.isDigit(process.charAt(0)) && !process.equals(self) && writes(process, real)) {
        return false;
      }
    }
    return true;
  }

  /** Claims the new file that a rotation has made. */
  static void keep(FileOutputStream opened) throws IOException {
    if (!LISTED) {
      lock(opened);
    }
  }

  /**
   * Locks one byte beyond the end of any file, because on Windows a lock on the content would keep
   * readers out.
   */
  private static boolean lock(FileOutputStream opened) throws IOException {
    return opened.getChannel().tryLock(Long.MAX_VALUE - 1, 1, false) != null;
  }

  private static boolean writes(String process, Path log) {
    File descriptors = new File(PROCESSES, process + "/fd");
    Path older = LogFile.olderPart(log);
    for (String descriptor : namesIn(descriptors)) {
      Path link = new File(descriptors, descriptor).toPath();
      try {
        Path target = Files.readSymbolicLink(link);
        // The link's permissions are the mode in which the file is open. A reader does not count.
        if ((target.equals(log) || target.equals(older))
            && Files.getPosixFilePermissions(link, LinkOption.NOFOLLOW_LINKS)
                .contains(PosixFilePermission.OWNER_WRITE)) {
          return true;
        }
      } catch (IOException closedMeanwhile) {
        continue;
      }
    }
    return false;
  }

  /**
   * Lists a folder in {@code /proc}. It is empty for a process that has ended, or that is another
   * user's.
   */
  private static String[] namesIn(File folder) {
    String[] names = folder.list();
    return names == null ? new String[0] : names;
  }
}
