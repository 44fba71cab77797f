package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.hooks.JdkCalls;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/**
 * Finds the supertypes of a loader's classes in their class files, without loading any. Those of
 * the JDK are left out. All names are internal ones.
 *
 * @param known caches the direct supertypes that have been read through this loader
 */
public record Supertypes(ClassLoader loader, Map<String, List<String>> known) {
  private static final int MOST = 64;
  private static final int LARGEST_CLASS = 16 << 20;

  /** Those of a class whose file the loader can find. */
  Set<String> of(String type) {
    Set<String> found = new HashSet<>();
    List<String> open = new ArrayList<>(parents(type));
    while (!open.isEmpty() && found.size() < MOST) {
      String parent = open.remove(open.size() - 1);
      if (!JdkCalls.isJdk(parent) && found.add(parent)) {
        open.addAll(parents(parent));
      }
    }
    return found;
  }

  /** The direct supertypes, those of the JDK included. */
  static List<String> parents(ClassReader header) {
    List<String> parents = new ArrayList<>(List.of(header.getInterfaces()));
    if (header.getSuperName() != null) {
      parents.add(header.getSuperName());
    }
    return parents;
  }

  private List<String> parents(String type) {
    List<String> parents = known.get(type);
    if (parents == null) {
      parents = readParents(type);
      known.put(type, parents);
    }
    return parents;
  }

  private List<String> readParents(String type) {
    ClassReader file = read(loader, type);
    try {
      return file == null ? List.of() : parents(file);
    } catch (RuntimeException damaged) {
      return List.of();
    }
  }

  /** Null if the loader has no readable file for the class. */
  static @Nullable ClassReader read(ClassLoader loader, String type) {
    try (InputStream in = loader.getResourceAsStream(type + ".class")) {
      return in == null ? null : new ClassReader(in.readNBytes(LARGEST_CLASS));
    } catch (IOException | RuntimeException e) {
      return null;
    }
  }
}
