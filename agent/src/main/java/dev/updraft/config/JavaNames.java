package dev.updraft.config;

/** What Java's names look like. */
final class JavaNames {
  /** A regular expression for one identifier. */
  static final String IDENTIFIER = "\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*+";

  private JavaNames() {}

  /**
   * Whether the last part of a dotted name begins with a capital, as by custom only a class does.
   */
  static boolean endsInClassName(String dotted) {
    int start = dotted.lastIndexOf('.') + 1;
    return start < dotted.length() && Character.isUpperCase(dotted.charAt(start));
  }

  /** Whether a text holds only the characters of identifiers and those in {@code others}. */
  static boolean isMadeOfNames(String text, String others) {
    for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
      int character = text.codePointAt(at);
      boolean visible =
          Character.isJavaIdentifierPart(character) && !Character.isIdentifierIgnorable(character);
      if (!visible && others.indexOf(character) < 0) {
        return false;
      }
    }
    return !text.isEmpty();
  }
}
