package dev.updraft.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells a driver's native code from the JVM's and the program's, on Linux. A library is a driver's
 * if it is LLVM, or if it appeared during a call into a driver and is not one of the JDK's. Not
 * safe for several threads.
 */
final class DriverCode {
  private static final String LLVM = "/libLLVM";

  /** Executable pages. The file is empty for code that was generated in memory. */
  private record Mapping(long start, long end, String file) {}

  private final String jdk = System.getProperty("java.home") + "/";
  private final Set<String> known = new HashSet<>();
  private final Set<String> drivers = new HashSet<>();
  private List<Mapping> mappings = List.of();

  /** Reads the process's mappings, and gives those that are new to a driver or to the program. */
  void update(boolean driverHasRun) {
    mappings = read();
    for (Mapping mapping : mappings) {
      String file = mapping.file();
      boolean foreign = !file.isEmpty() && !file.startsWith(jdk);
      if (known.add(file) && ((driverHasRun && foreign) || file.contains(LLVM))) {
        drivers.add(file);
      }
    }
  }

  /** Asked only while a call into a driver is in progress. */
  boolean contains(long address) {
    if (mappings.stream().noneMatch(mapping -> holds(mapping, address))) {
      update(true);
    }
    return mappings.stream()
        .anyMatch(mapping -> holds(mapping, address) && drivers.contains(mapping.file()));
  }

  List<String> llvmLibraries() {
    return drivers.stream().filter(file -> file.contains(LLVM)).toList();
  }

  private static boolean holds(Mapping mapping, long address) {
    return mapping.start() <= address && address < mapping.end();
  }

  private static List<Mapping> read() {
    List<Mapping> found = new ArrayList<>();
    try (InputStream in = new FileInputStream("/proc/self/maps")) {
      // A line begins as in "7f00a000-7f00b000 r-xp", and ends with the file if there is one.
      for (String line : new String(in.readAllBytes(), UTF_8).split("\n")) {
        int dash = line.indexOf('-');
        int space = line.indexOf(' ');
        if (line.charAt(space + 3) == 'x') {
          found.add(
              new Mapping(
                  Long.parseUnsignedLong(line, 0, dash, 16),
                  Long.parseUnsignedLong(line, dash + 1, space, 16),
                  line.contains("/") ? line.substring(line.indexOf('/')) : ""));
        }
      }
    } catch (IOException e) {
      // Without /proc no code counts as a driver's, and only the JVM's own signals are guarded.
      return List.of();
    }
    return found;
  }
}
