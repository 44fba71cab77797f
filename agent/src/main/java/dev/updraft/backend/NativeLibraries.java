package dev.updraft.backend;

import dev.updraft.support.PrivateFiles;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives JNA and JOCL private copies of their native code, from the agent's jar. Left to themselves
 * they would take the program's copy, or unpack to a fixed name that any user could write first.
 */
public final class NativeLibraries {
  private static String resources = "";
  private static @Nullable Path folder;
  private static @Nullable IOException failure;

  private NativeLibraries() {}

  /**
   * Initialises a class that loads a native library.
   *
   * @param resourceFolder where the library lies in the jar
   * @throws java.io.UncheckedIOException with a message for the user, if it cannot be unpacked
   */
  public static synchronized void initialise(Class<?> type, String resourceFolder) {
    Path created = PrivateFiles.libraryFolder();
    folder = created;
    resources = resourceFolder;
    // JOCL makes a second attempt in this folder when the first has failed.
    LibraryProperties.setProperty("java.io.tmpdir", created.toString());
    try {
      MethodHandles.publicLookup().ensureInitialized(type);
    } catch (IllegalAccessException e) {
      throw new IllegalArgumentException(type + " is not public", e);
    } catch (LinkageError e) {
      if (failure != null) {
        throw PrivateFiles.cannotUnpack(failure);
      }
      throw e;
    } finally {
      PrivateFiles.delete(created);
    }
  }

  /** What a rewritten library calls within {@link #initialise}. Returns the path to load. */
  public static synchronized String unpack(String library) {
    String name = System.mapLibraryName(library);
    File copy = Objects.requireNonNull(folder).resolve(name).toFile();
    try (InputStream in = NativeLibraries.class.getResourceAsStream("/" + resources + "/" + name)) {
      if (in == null) {
        throw new UnsatisfiedLinkError("the agent has no " + name + " for this platform");
      }
      try (OutputStream out = new FileOutputStream(copy)) {
        in.transferTo(out);
      }
      if (!copy.setExecutable(true) || !copy.canExecute()) {
        throw new IOException("its file system does not allow code to run");
      }
      return copy.getPath();
    } catch (IOException e) {
      // Both libraries replace this error with one of their own.
      failure = e;
      throw new UnsatisfiedLinkError(e.toString());
    }
  }
}
