package dev.updraft.support;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * Temporary folders that only this user can enter. The JDK's own methods draw their names from
 * {@code SecureRandom}, which would initialise the security providers before the program has
 * configured them. A name that can be guessed does no harm here, because an existing folder is
 * never used.
 */
public final class PrivateFiles {
  private PrivateFiles() {}

  /**
   * A new folder in {@code java.io.tmpdir}, for a native library.
   *
   * @throws UncheckedIOException with a message for the user
   */
  public static Path libraryFolder() {
    try {
      return folderIn(Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath());
    } catch (IOException e) {
      throw cannotUnpack(e);
    }
  }

  /** Removes a folder with the files in it. */
  public static void delete(Path folder) {
    File[] files = folder.toFile().listFiles();
    if (files == null) {
      return;
    }
    for (File file : files) {
      if (!file.delete()) {
        // Windows does not delete the file of a library that is loaded.
        folder.toFile().deleteOnExit();
        file.deleteOnExit();
      }
    }
    folder.toFile().delete();
  }

  public static Path folderIn(Path parent) throws IOException {
    while (true) {
      Path folder = parent.resolve("updraft-" + Long.toHexString(System.nanoTime()));
      try {
        return Files.createDirectory(folder, ownerOnly(parent));
      } catch (FileAlreadyExistsException taken) {
        continue;
      }
    }
  }

  public static boolean hasPermissions(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  /**
   * The attributes that make a new folder private. Windows needs none, because a folder in the
   * user's profile inherits its permissions.
   */
  public static FileAttribute<?>[] ownerOnly(Path path) {
    return hasPermissions(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))
        }
        : new FileAttribute<?>[0];
  }

  public static UncheckedIOException cannotUnpack(IOException cause) {
    String reason =
        cause instanceof FileSystemException failure && failure.getReason() == null
            ? cause.getClass().getSimpleName()
            : cause.getMessage();
    return new UncheckedIOException(
        "a device needs native libraries, and they cannot be unpacked in "
            + System.getProperty("java.io.tmpdir")
            + " ("
            + reason
            + "); name a writable folder with -Djava.io.tmpdir",
        cause);
  }
}
