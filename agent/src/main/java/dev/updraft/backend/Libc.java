package dev.updraft.backend;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The few functions of Linux's C library that the JDK does not offer, through JNA. */
final class Libc {
  private static final int MORE_THAN_A_SIGACTION = 256;

  private final Function sigaction;

  Libc() {
    // JNA is to ask for its library by name, and to look for it nowhere else.
    LibraryProperties.setProperty("jna.nosys", "false");
    LibraryProperties.setProperty("jna.nounpack", "true");
    LibraryProperties.setProperty("jna.noclasspath", "true");
    // Without this it would start ldconfig as a child process.
    LibraryProperties.setProperty("jna.platform.library.path", "");
    NativeLibraries.initialise(Native.class, "com/sun/jna/" + Platform.RESOURCE_PREFIX);
    sigaction = function("sigaction");
  }

  /** Installs a {@code struct sigaction} unless it is null, and returns the one from before. */
  byte[] sigaction(int signal, byte @Nullable [] action) {
    byte[] before = new byte[MORE_THAN_A_SIGACTION];
    sigaction.invokeInt(new Object[] {signal, action, before});
    return before;
  }

  /** The address of the handler in a {@code struct sigaction}. */
  static long handler(byte[] action) {
    ByteBuffer fields = ByteBuffer.wrap(action).order(ByteOrder.nativeOrder());
    return Native.POINTER_SIZE == Long.BYTES
        ? fields.getLong()
        : Integer.toUnsignedLong(fields.getInt());
  }

  /** Removes the variable if the value is null. */
  void setenv(String name, @Nullable String value) {
    if (value == null) {
      function("unsetenv").invokeInt(new Object[] {name});
    } else {
      function("setenv").invokeInt(new Object[] {name, value, 1});
    }
  }

  /** A function of another library, which is called with one null pointer. */
  Runnable procedure(String library, String symbol) {
    // JNA's own flags would show the library's symbols to every driver.
    Map<String, Integer> lazyAndLocal = Map.of(Library.OPTION_OPEN_FLAGS, 1);
    Function function = NativeLibrary.getInstance(library, lazyAndLocal).getFunction(symbol);
    return () -> function.invokeInt(new Object[] {null});
  }

  private static Function function(String name) {
    return Function.getFunction(Platform.C_LIBRARY_NAME, name);
  }
}
