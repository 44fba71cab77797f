package dev.updraft.config;

import java.util.ArrayList;
import java.util.List;

/**
 * The classes that a name stands for: {@code com.acme.Heat}, {@code com.acme.Heat.Cell}, {@code
 * com.acme.filters.*} or {@code com.acme.**}. A leading star also stands for any package.
 */
public record ClassPattern(String glob) {

  /**
   * Reads a name with dots or with slashes.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static ClassPattern parse(String text) {
    String dotted = text.strip().replace('/', '.');
    if (!JavaNames.isMadeOfNames(dotted, ".*-") || ("." + dotted + ".").contains("..")) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not the name of a class; write it as com.acme.Heat or com.acme.filters.*");
    }
    return new ClassPattern(
        dotted.startsWith("*") && !dotted.startsWith("**") ? "*" + dotted : dotted);
  }

  /** Whether this stands for a class, which is named as in a class file. */
  public boolean matches(String internalName) {
    return Glob.matches(glob, internalName);
  }

  /**
   * The internal names that this may stand for, since any dot may also end the name of an outer
   * class. A pattern with a star has none.
   */
  public List<String> spellings() {
    List<String> names = new ArrayList<>();
    if (!glob.contains("*")) {
      StringBuilder name = new StringBuilder(glob.replace('.', '/'));
      names.add(name.toString());
      for (int dot = name.lastIndexOf("/"); dot >= 0; dot = name.lastIndexOf("/")) {
        name.setCharAt(dot, '$');
        names.add(name.toString());
      }
    }
    return names;
  }

  @Override
  public String toString() {
    return glob;
  }
}
