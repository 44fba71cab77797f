package dev.updraft.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An array as the config names it. {@code toString} spells it for messages. */
public sealed interface ArrayName {

  /** {@code scratch}: a parameter or a local variable or, as in Java, failing those a field. */
  record Variable(String name) implements ArrayName {
    @Override
    public String toString() {
      return name;
    }
  }

  /** {@code arg0}: a parameter by its position, not counting {@code this}. */
  record Argument(int position) implements ArrayName {
    @Override
    public String toString() {
      return "arg" + position;
    }
  }

  /** {@code this.weights}: a field of the marked method's receiver. */
  record Field(String name) implements ArrayName {
    @Override
    public String toString() {
      return "this." + name;
    }
  }

  /** {@code state.cache}: a field of the object in a variable, or in a field of that in turn. */
  record Path(String dotted) implements ArrayName {
    @Override
    public String toString() {
      return dotted;
    }
  }

  /** {@code com.acme.Model#state}: a field, static or not, of a named class. */
  record Member(ClassPattern owner, String name) implements ArrayName {
    @Override
    public String toString() {
      return owner + "#" + name;
    }
  }

  /**
   * Reads any of the five forms.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  static ArrayName parse(String text) {
    Matcher parts =
        Pattern.compile("(?:(.+)(?:#|::|\\.))?(" + JavaNames.IDENTIFIER + ")")
            .matcher(text.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not the name of an array; write it as weights, arg0, this.weights or"
              + " com.acme.Model#weights");
    }
    String owner = parts.group(1);
    String name = parts.group(2);
    if (owner == null) {
      return name.matches("arg\\d{1,3}")
          ? new Argument(Integer.parseInt(name.substring(3)))
          : new Variable(name);
    }
    if (owner.equals("this")) {
      return new Field(name);
    }
    boolean namesClass = text.contains("#") || JavaNames.endsInClassName(owner);
    if (owner.startsWith("this.") || !namesClass) {
      String path = owner + "." + name;
      if (!path.equals(text.strip())
          || !path.matches(JavaNames.IDENTIFIER + "(\\." + JavaNames.IDENTIFIER + ")+")) {
        throw new IllegalArgumentException(
            "'"
                + text
                + "' is not a path of fields; write it as state.cache, or name the field by its"
                + " class, as in com.acme.Model#"
                + name);
      }
      return new Path(path);
    }
    return new Member(ClassPattern.parse(owner), name);
  }
}
