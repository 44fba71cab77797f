package dev.updraft.weaving.hooks;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.lang.invoke.MethodHandles;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Tells whether the JDK can format and print a value without running the program's code. */
final class JdkFormatting {
  private JdkFormatting() {}

  /**
   * Whether a value, as a format, may ask for a date or a time. That uses the default time zone,
   * which may be an object of the program's.
   */
  static boolean mayFormatTime(@Nullable Object value) {
    if (!(value instanceof String format)) {
      return false;
    }
    for (int at = format.indexOf('%'); at >= 0; at = format.indexOf('%', at + 1)) {
      do {
        at++;
      } while (at < format.length() && "0123456789$-#+ ,(<.".indexOf(format.charAt(at)) >= 0);
      if (at < format.length() && (format.charAt(at) == 't' || format.charAt(at) == 'T')) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether the JDK may take number formats and the rules of letter case from the program's own
   * providers.
   */
  static boolean mayUseLocaleProviders() {
    Properties properties = System.getProperties();
    return properties.getClass() != Properties.class
        || properties
            .getProperty("java.locale.providers", "")
            .toUpperCase(Locale.ROOT)
            .contains("SPI");
  }

  /**
   * Whether a stream only encodes and buffers on the way to standard output or standard error.
   * Other filters of the JDK call objects that they were given, such as a checksum.
   */
  static boolean isStandardStream(Object receiver, MethodHandles.Lookup trusted) {
    Object stream = receiver instanceof PrintStream ? receiver : null;
    try {
      while (stream != null
          && (stream.getClass() == BufferedOutputStream.class
              || (stream.getClass() == PrintStream.class
                  && JdkCalls.isJdk(charsetOf(stream, trusted).getClass())))) {
        stream =
            trusted.findVarHandle(FilterOutputStream.class, "out", OutputStream.class).get(stream);
      }
      return stream instanceof FileOutputStream file
          && JdkCalls.isJdk(file.getClass())
          && (file.getFD() == FileDescriptor.out || file.getFD() == FileDescriptor.err);
    } catch (ReflectiveOperationException | IOException e) {
      return false;
    }
  }

  private static Object charsetOf(Object printStream, MethodHandles.Lookup trusted)
      throws ReflectiveOperationException {
    Class<?> encoderType = Class.forName("sun.nio.cs.StreamEncoder");
    Object writer =
        trusted
            .findVarHandle(PrintStream.class, "charOut", OutputStreamWriter.class)
            .get(printStream);
    if (writer == null) {
      throw new NoSuchFieldException("a closed stream has no encoder");
    }
    Object encoder = trusted.findVarHandle(OutputStreamWriter.class, "se", encoderType).get(writer);
    return trusted.findVarHandle(encoderType, "cs", Charset.class).get(encoder);
  }
}
