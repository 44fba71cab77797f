package dev.updraft.config;

import dev.updraft.config.DeclaredSection.Range;
import java.util.ArrayList;
import java.util.List;

/** Reads sections such as {@code a[0:n] + a[2*n:n:2]} by recursive descent. */
final class SectionSyntax {
  static final Expression ONE = new Expression.Constant(1);
  private static final Expression ZERO = new Expression.Constant(0);

  private final String text;
  private int at;

  SectionSyntax(String text) {
    this.text = text;
  }

  List<DeclaredSection> sections() {
    List<DeclaredSection> sections = new ArrayList<>();
    do {
      ArrayName array = ArrayName.parse(word(".#", "the name of an array"));
      List<Range> ranges = new ArrayList<>();
      while (take('[')) {
        ranges.add(range());
      }
      sections.add(new DeclaredSection(array, ranges));
    } while (take('+'));
    if (at < text.length()) {
      throw expected("'[' or '+'");
    }
    return sections;
  }

  private Range range() {
    // As in OpenACC, a[:n] starts at 0.
    Expression start = sees(':') ? ZERO : sum();
    expect(':');
    Expression length = sum();
    Expression stride = take(':') ? sum() : ONE;
    expect(']');
    return new Range(start, length, stride);
  }

  private Expression sum() {
    Expression sum = product();
    while (sees('+') || sees('-')) {
      sum = new Expression.Binary(text.charAt(at++), sum, product());
    }
    return sum;
  }

  private Expression product() {
    Expression product = factor();
    while (sees('*') || sees('/') || sees('%')) {
      product = new Expression.Binary(text.charAt(at++), product, factor());
    }
    return product;
  }

  private Expression factor() {
    if (take('-')) {
      return new Expression.Binary('-', ZERO, factor());
    }
    if (take('(')) {
      Expression inner = sum();
      expect(')');
      return inner;
    }
    String word = word(".", "a number or a name");
    if (!Character.isDigit(word.charAt(0))) {
      return new Expression.Name(word);
    }
    String digits = word.replace("_", "");
    if (!digits.matches("\\d{1,18}")) {
      at -= word.length();
      throw expected("a whole number");
    }
    return new Expression.Constant(Long.parseLong(digits));
  }

  private String word(String punctuation, String what) {
    skipSpaces();
    int start = at;
    while (at < text.length() && JavaNames.isMadeOfNames(text.substring(at, at + 1), punctuation)) {
      at++;
    }
    if (at == start) {
      throw expected(what);
    }
    return text.substring(start, at);
  }

  private void expect(char wanted) {
    if (!take(wanted)) {
      throw expected("'" + wanted + "'");
    }
  }

  private boolean take(char wanted) {
    boolean seen = sees(wanted);
    at += seen ? 1 : 0;
    return seen;
  }

  private boolean sees(char wanted) {
    skipSpaces();
    return at < text.length() && text.charAt(at) == wanted;
  }

  private void skipSpaces() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private IllegalArgumentException expected(String what) {
    String where = at < text.length() ? "at '" + text.substring(at) + "'" : "at its end";
    return new IllegalArgumentException(
        "the section '"
            + text
            + "' needs "
            + what
            + " "
            + where
            + "; write it as name[start:length] or name[start:length:stride]");
  }
}
