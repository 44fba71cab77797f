package dev.updraft.backend;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The sources of several kernels as one program. They share their preamble, which ends with the
 * dialect's header. After it a source declares only its kernel, functions that are {@code OUTLINED}
 * and names that start with {@code java_}, and all of those get the number of their source.
 */
final class JoinedSource {
  private static final Pattern OUTLINED = Pattern.compile("\\bOUTLINED \\w+ (\\w+)\\(");

  private final String preamble;
  private final StringBuilder text;
  private int count;

  /** Starts a program for the sources that begin as this one does, up to the end of a header. */
  JoinedSource(String first, String header) {
    int at = first.indexOf(header);
    preamble = at < 0 ? first : first.substring(0, at + header.length());
    text = new StringBuilder(preamble);
  }

  boolean takes(String source) {
    return source.startsWith(preamble) && source.length() > preamble.length();
  }

  /** The length that a source would add. */
  int lengthOf(String source) {
    return source.length() - preamble.length();
  }

  /** Adds a source that it {@link #takes}, and returns the name that its kernel has now. */
  String add(String source, String entry) {
    String own = source.substring(preamble.length());
    List<String> names = new ArrayList<>(List.of("java_\\w+", entry));
    for (Matcher function = OUTLINED.matcher(own); function.find(); ) {
      names.add(function.group(1));
    }
    String suffix = "_of" + count++;
    text.append(own.replaceAll("\\b(?:" + String.join("|", names) + ")\\b", "$0" + suffix));
    text.append('\n');
    return entry + suffix;
  }

  String text() {
    return text.toString();
  }
}
