package dev.updraft.weaving.rewrite;

import dev.updraft.config.MethodPattern;
import dev.updraft.config.Rule;
import dev.updraft.weaving.hooks.JdkCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds the methods that override or implement a marked one. A user marks the method that the
 * Javadoc shows, and seldom knows which class of a library does the work. Only a pattern that gives
 * the method's whole name counts.
 */
public record Overrides(List<Rule> rules, Supertypes supertypes) {
  /** Whether a class that the loader can find has a supertype with marked methods. */
  public boolean extendsMarked(String type) {
    Set<String> inherited = supertypes.of(type);
    return rules.stream()
        .anyMatch(rule -> inherited.stream().anyMatch(rule.method()::mayMatchClass));
  }

  /** The patterns of the marked methods that a method with code overrides. */
  public List<MethodPattern> overriddenBy(ClassNode type, MethodNode method) {
    List<MethodPattern> overridden = new ArrayList<>();
    int excluded =
        Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE | Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE;
    if ((method.access & excluded) != 0 || method.name.startsWith("<") || type.superName == null) {
      return overridden;
    }
    for (Rule rule : rules) {
      MethodPattern pattern = rule.method();
      if (pattern.name().equals(method.name) && isInherited(pattern, type, method)) {
        overridden.add(pattern);
      }
    }
    return overridden;
  }

  /** Whether a class has such a method. */
  boolean existIn(byte[] bytes) {
    ClassReader reader = new ClassReader(bytes);
    boolean extendsOnlyJdk = true;
    for (String parent : Supertypes.parents(reader)) {
      extendsOnlyJdk &= JdkCalls.isJdk(parent);
    }
    if (extendsOnlyJdk) {
      return false;
    }
    ClassNode type = new ClassNode();
    reader.accept(type, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
    for (MethodNode method : type.methods) {
      if (!overriddenBy(type, method).isEmpty()) {
        return true;
      }
    }
    return false;
  }

  private boolean isInherited(MethodPattern pattern, ClassNode type, MethodNode method) {
    // The class itself may have been generated, so that the loader has no file for it.
    List<String> parents = new ArrayList<>(type.interfaces);
    parents.add(type.superName);
    for (String parent : parents) {
      if (JdkCalls.isJdk(parent)) {
        continue;
      }
      boolean matches = pattern.matches(parent, method.name, method.desc);
      for (String inherited : supertypes.of(parent)) {
        matches |= pattern.matches(inherited, method.name, method.desc);
      }
      if (matches) {
        return true;
      }
    }
    return false;
  }
}
