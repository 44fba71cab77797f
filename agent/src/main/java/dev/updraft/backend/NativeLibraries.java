package dev.updraft.backend;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.updraft.support.PrivateFiles;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives JNA and JOCL private copies of their native code, from the agent's jar. Left to themselves
 * they would take the program's copy, or unpack to a fixed name that any user could write first.
 */
public final class NativeLibraries {
  private static final int LAZY_AND_LOCAL = 1;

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

  /** Must come before any other use of JNA. */
  static void initialiseJna() {
    // JNA is to ask for its library by name, and to look for it nowhere else.
    LibraryProperties.setProperty("jna.nosys", "false");
    LibraryProperties.setProperty("jna.nounpack", "true");
    LibraryProperties.setProperty("jna.noclasspath", "true");
    // Without this it would start ldconfig as a child process.
    LibraryProperties.setProperty("jna.platform.library.path", "");
    initialise(Native.class, "com/sun/jna/" + Platform.RESOURCE_PREFIX);
  }

  /** Opens one of the system's libraries with JNA and some of its options. */
  public static NativeLibrary open(String library, Map<String, Object> options) {
    initialiseJna();
    Map<String, Object> all = new HashMap<>(options);
    if (!Platform.isWindows()) {
      // JNA's own flags would show the library's symbols to every driver.
      all.put(Library.OPTION_OPEN_FLAGS, LAZY_AND_LOCAL);
    }
    return NativeLibrary.getInstance(library, all);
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
