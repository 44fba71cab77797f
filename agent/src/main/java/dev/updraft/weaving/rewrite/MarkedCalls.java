package dev.updraft.weaving.rewrite;

import dev.updraft.config.MethodPattern;
import dev.updraft.config.Rule;
import dev.updraft.weaving.hooks.JdkCalls;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Tells which calls in the classes of one loader may run a marked method: those that name its
 * class, a subclass, or a supertype of the program's own. No class is loaded for the answer. A
 * wrong answer costs speed only.
 */
final class MarkedCalls {
  private static final int MOST_SUPERTYPES = 64;

  private final List<Rule> rules;
  private final ClassLoader loader;
  private final Map<String, Set<String>> supertypes;

  /** The map caches the supertypes that have been read through this loader. */
  MarkedCalls(List<Rule> rules, ClassLoader loader, Map<String, Set<String>> supertypes) {
    this.rules = rules;
    this.loader = loader;
    this.supertypes = supertypes;
  }

  boolean mayRunMarked(MethodInsnNode call) {
    return mayRunMarked(call.owner, call.name, call.desc);
  }

  boolean mayRunMarked(String owner, String name, String descriptor) {
    if (JdkCalls.isJdk(owner)) {
      return false;
    }
    for (Rule rule : rules) {
      MethodPattern pattern = rule.method();
      if (pattern.matches(owner, name, descriptor)
          || (pattern.name().equals(name)
              && !name.equals("<init>")
              && isRelated(pattern, owner, name, descriptor))) {
        return true;
      }
    }
    return false;
  }

  private boolean isRelated(MethodPattern pattern, String owner, String name, String descriptor) {
    for (String inherited : supertypesOf(owner)) {
      if (pattern.matches(inherited, name, descriptor)) {
        return true;
      }
    }
    for (String marked : pattern.owner().spellings()) {
      if (supertypesOf(marked).contains(owner) && pattern.matches(marked, name, descriptor)) {
        return true;
      }
    }
    return false;
  }

  private Set<String> supertypesOf(String type) {
    Set<String> known = supertypes.get(type);
    if (known == null) {
      known = new HashSet<>();
      List<String> open = new ArrayList<>(List.of(type));
      while (!open.isEmpty() && known.size() < MOST_SUPERTYPES) {
        for (String parent : parents(open.remove(open.size() - 1))) {
          if (!JdkCalls.isJdk(parent) && known.add(parent)) {
            open.add(parent);
          }
        }
      }
      supertypes.put(type, known);
    }
    return known;
  }

  private List<String> parents(String type) {
    try (InputStream in = loader.getResourceAsStream(type + ".class")) {
      if (in == null) {
        return List.of();
      }
      ClassReader header = new ClassReader(in);
      List<String> parents = new ArrayList<>(List.of(header.getInterfaces()));
      parents.add(header.getSuperName());
      return parents;
    } catch (IOException | RuntimeException e) {
      return List.of();
    }
  }
}
