package dev.updraft.flow;

/** Spells names from class files as a reader of the source knows them. */
public final class SourceNames {
  /** The JVM names a lambda's class after the class that made it, with this and an address. */
  private static final String LAMBDA = "$$Lambda";

  private SourceNames() {}

  /** A class's name as it is, or for the class of a lambda such as {@code a lambda of p.Image}. */
  public static String ofClass(String name) {
    int end = name.indexOf(LAMBDA);
    return end < 0 ? name : "a lambda of " + name.substring(0, end);
  }

  /** Such as {@code Image.get}, or {@code a lambda of Image}. */
  public static String ofMethod(String internalName, String method) {
    int end = internalName.indexOf(LAMBDA);
    String owner = end < 0 ? internalName : internalName.substring(0, end);
    String simple = owner.substring(owner.lastIndexOf('/') + 1);
    return end < 0 ? simple + "." + method : ofClass(simple + LAMBDA);
  }
}
