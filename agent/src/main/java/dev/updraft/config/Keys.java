package dev.updraft.config;

import java.util.List;

/** The keys that each kind of mapping in a config takes. */
enum Keys {
  OPTION(
      "among the agent's options",
      "config backend device when log log-size info verify device-memory tornado-home"),
  TOP(
      "at the top level",
      "backend device when log log-size info verify device-memory tornado-home offload data"),
  RULE(
      "in an entry of 'offload'",
      "method math reassociate private-state resident create copyin copyout copy loops"),
  LOOP("in an entry of 'loops'", "line index independent seq collapse tile vector-length"),
  DATA("in an entry of 'data'", "arrays enter exit finalize update-host update-device");

  private final String where;
  private final String words;

  Keys(String where, String words) {
    this.where = where;
    this.words = words;
  }

  List<String> words() {
    return List.of(words.split(" "));
  }

  /** The key that a word spells, in any letter case and with or without its hyphens. */
  String spelledBy(Node.Scalar word) {
    String key = find(word.text());
    if (!key.isEmpty()) {
      return key;
    }
    for (Keys other : List.of(TOP, RULE, LOOP, DATA, OPTION)) {
      if (!other.find(word.text()).isEmpty()) {
        throw word.wrong("'" + word.text() + "' belongs " + other.where + ", not " + where);
      }
    }
    throw word.wrong(
        "unknown key '"
            + word.text()
            + "' "
            + where
            + "; did you mean '"
            + NearMatches.nearest(word.text(), words())
            + "'?");
  }

  /** The message for a value that stands where these keys should be. */
  String expected() {
    return "expected keys such as '" + words().get(0) + ": ...' " + where;
  }

  private String find(String word) {
    String bare = word.replace("-", "").replace("_", "").replace(" ", "");
    for (String key : words()) {
      if (key.replace("-", "").equalsIgnoreCase(bare)) {
        return key;
      }
    }
    return "";
  }
}
