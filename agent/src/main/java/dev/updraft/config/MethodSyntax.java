package dev.updraft.config;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/**
 * Reads a method as people write or paste it: {@code Heat#step}, {@code Heat.step}, {@code
 * Heat::step}, a site from the log, or a frame from a stack trace or a profiler.
 */
final class MethodSyntax {
  private static final String EXAMPLE =
      "; write it as com.acme.Heat#step or com.acme.Heat#step(float[], int)";

  /**
   * The name, the text in parentheses, and what profilers and logging frameworks put after them.
   */
  private static final Pattern WHOLE =
      Pattern.compile(
          "(?:at\\s+)?([^()]+?)(?:\\(([^()]*)\\)(\\[*+(?:[VZBCSIJFD]|L[^;]+;))?)?"
              + "(?:[:@]\\d+|\\s+line:\\s*\\d+|\\s+~?\\[[^\\]]*\\])?");

  private static final Pattern DESCRIPTOR = Pattern.compile("(?:\\[*+(?:[ZBCSIJFD]|L[^;]+;))*+");
  private static final Pattern SOURCE_POSITION =
      Pattern.compile("Native Method|Unknown Source(:\\d+)?|.*:-?\\d+|.*\\.(java|kt|scala|groovy)");
  private static final Pattern PARAMETER =
      Pattern.compile(
          "(?:final\\s+)?([^\\s\\[]+)\\s*((?:\\[\\s*]\\s*)*+)[^\\s\\[]*\\s*((?:\\[\\s*]\\s*)*+)");

  private MethodSyntax() {}

  static MethodPattern parse(String text) {
    Matcher whole = WHOLE.matcher(text.strip());
    if (!whole.matches()) {
      throw notAMethod(text);
    }
    String inParentheses = whole.group(2);
    boolean isFrame = inParentheses != null && SOURCE_POSITION.matcher(inParentheses).matches();
    String qualified = whole.group(1).strip().replace("::", "#");
    if (isFrame) {
      // A frame may begin with its loader and its module, as in app//com.acme.Heat.step.
      qualified = qualified.substring(qualified.lastIndexOf('/') + 1);
    }
    int split = qualified.contains("#") ? qualified.indexOf('#') : qualified.lastIndexOf('.');
    if (!qualified.contains("#") && inParentheses == null && JavaNames.endsInClassName(qualified)) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' names no method; write "
              + qualified
              + "#name, or "
              + qualified
              + "#* for all of them");
    }
    if (split < 0) {
      throw new IllegalArgumentException("'" + text + "' names no class" + EXAMPLE);
    }
    if (!qualified.contains("#")
        && qualified.endsWith("*")
        && !JavaNames.endsInClassName(qualified.substring(0, split))
        && qualified.substring(split + 1).replace("*", "").isEmpty()
        && !qualified.contains("*.")) {
      // com.acme.filters.* is a package's classes, not the methods of a class named filters.
      return new MethodPattern(ClassPattern.parse(qualified), "*", null);
    }
    return new MethodPattern(
        ClassPattern.parse(qualified.substring(0, split)),
        methodName(qualified.substring(split + 1).strip(), text),
        isFrame ? null : parameters(inParentheses, whole.group(3) != null, text));
  }

  private static String methodName(String name, String text) {
    if (name.equals("new")) {
      return "<init>";
    }
    if (name.equals("<init>") || name.equals("<clinit>") || JavaNames.isMadeOfNames(name, "*-")) {
      return name;
    }
    throw notAMethod(text);
  }

  private static @Nullable List<String> parameters(
      @Nullable String list, boolean isDescriptor, String text) {
    if (list == null || list.strip().matches("\\.{2,3}")) {
      return null;
    }
    List<String> types = new ArrayList<>();
    if (isDescriptor) {
      if (!DESCRIPTOR.matcher(list).matches()) {
        throw notAMethod(text);
      }
      for (Type type : Type.getArgumentTypes("(" + list + ")V")) {
        types.add(type.getClassName());
      }
    } else if (!list.isBlank()) {
      for (String parameter : withoutTypeArguments(list).replace("...", "[] ").split(",", -1)) {
        types.add(typeOf(parameter.strip(), text));
      }
    }
    return List.copyOf(types);
  }

  private static String withoutTypeArguments(String list) {
    StringBuilder erased = new StringBuilder();
    int depth = 0;
    for (int i = 0; i < list.length(); i++) {
      char character = list.charAt(i);
      if (character == '<') {
        depth++;
      } else if (character == '>') {
        depth--;
      } else if (depth == 0) {
        erased.append(character);
      }
    }
    return erased.toString();
  }

  /** The type of {@code float[]}, {@code final float[] a} or {@code float a[]}. */
  private static String typeOf(String parameter, String text) {
    Matcher parts = PARAMETER.matcher(parameter);
    if (!parts.matches() || !JavaNames.isMadeOfNames(parts.group(1), ".*")) {
      throw new IllegalArgumentException(
          "'" + parameter + "' in '" + text + "' is not a type" + EXAMPLE);
    }
    return parts.group(1) + (parts.group(2) + parts.group(3)).replaceAll("\\s", "");
  }

  private static IllegalArgumentException notAMethod(String text) {
    return new IllegalArgumentException("'" + text + "' is not the name of a method" + EXAMPLE);
  }
}
