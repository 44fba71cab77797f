package dev.updraft.weaving.rewrite;

import dev.updraft.config.Config;
import dev.updraft.config.DataRule;
import dev.updraft.config.MethodPattern;
import dev.updraft.config.Rule;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassReader;

/** Filters out, in microseconds, the classes that the config does not concern. */
final class Relevance {
  private static final int FIELD_REFERENCE = 9;
  private static final int METHOD_REFERENCE = 10;
  private static final int INTERFACE_METHOD_REFERENCE = 11;

  /** The patterns of all methods that the config names. */
  final List<MethodPattern> patterns = new ArrayList<>();

  /** Whether the config has {@code data} or {@code private-state}, which concern any method. */
  final boolean hasPromises;

  private final List<Rule> rules;

  /**
   * A class that calls a marked method or reads private state has one of these strings in its class
   * file.
   */
  private final List<String> searchStrings = new ArrayList<>();

  Relevance(Config config) {
    rules = config.offload();
    boolean promises = !config.data().isEmpty();
    for (Rule rule : rules) {
      MethodPattern pattern = rule.method();
      patterns.add(pattern);
      promises |= rule.privateState();
      String ofClass = longestWord(pattern.owner().glob());
      boolean byName = pattern.name().equals(longestWord(pattern.name()));
      // A pattern names a constructor by its class, as Javadoc does, and that name is in its
      // callers' class files too.
      searchStrings.add(byName ? pattern.name() : ofClass);
      if (byName && rule.privateState()) {
        searchStrings.add(ofClass);
      }
    }
    hasPromises = promises;
    for (DataRule data : config.data()) {
      patterns.addAll(data.enter());
      patterns.addAll(data.exit());
      patterns.addAll(data.updateHost());
      patterns.addAll(data.updateDevice());
    }
  }

  boolean isNamed(String internalName) {
    for (MethodPattern pattern : patterns) {
      if (pattern.mayMatchClass(internalName)) {
        return true;
      }
    }
    return false;
  }

  boolean hasPrivateState(String internalName) {
    for (Rule rule : rules) {
      if (rule.privateState() && rule.method().mayMatchClass(internalName)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether a class may reach private state. It may answer true when the class does not, but never
   * the reverse.
   */
  boolean mayReachPrivateState(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    for (Rule rule : rules) {
      if (rule.privateState() && text.contains(longestWord(rule.method().owner().glob()))) {
        return true;
      }
    }
    return false;
  }

  boolean containsSearchString(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    for (String searchString : searchStrings) {
      if (text.contains(searchString)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a class's constant pool names a marked method or a member of private state's class. */
  boolean refersToMarked(byte[] bytes, MarkedCalls marked) {
    ClassReader reader = new ClassReader(bytes);
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int item = 1; item < reader.getItemCount(); item++) {
      int offset = reader.getItem(item);
      int tag = offset == 0 ? 0 : reader.readByte(offset - 1);
      if (tag == FIELD_REFERENCE || tag == METHOD_REFERENCE || tag == INTERFACE_METHOD_REFERENCE) {
        String owner = reader.readClass(offset, buffer);
        int member = reader.getItem(reader.readUnsignedShort(offset + 2));
        if (hasPrivateState(owner)
            || (tag != FIELD_REFERENCE
                && marked.mayRunMarked(
                    owner, reader.readUTF8(member, buffer), reader.readUTF8(member + 2, buffer)))) {
          return true;
        }
      }
    }
    return false;
  }

  /** The longest run of ASCII letters and digits, which a class file holds byte for byte. */
  private static String longestWord(String pattern) {
    String longest = "";
    int start = 0;
    for (int end = 0; end <= pattern.length(); end++) {
      char next = end < pattern.length() ? pattern.charAt(end) : '.';
      if (next >= 0x80 || !(Character.isLetterOrDigit(next) || next == '_')) {
        longest = end - start >= longest.length() ? pattern.substring(start, end) : longest;
        start = end + 1;
      }
    }
    return longest;
  }
}
