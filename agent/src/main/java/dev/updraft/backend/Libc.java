package dev.updraft.backend;

import com.sun.jna.Function;
import com.sun.jna.Native;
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
    NativeLibraries.initialiseJna();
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
    Function function = NativeLibraries.open(library, Map.of()).getFunction(symbol);
    return () -> function.invokeInt(new Object[] {null});
  }

  private static Function function(String name) {
    return Function.getFunction(Platform.C_LIBRARY_NAME, name);
  }
}
