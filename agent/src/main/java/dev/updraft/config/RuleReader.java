package dev.updraft.config;

import dev.updraft.ir.MathMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the entries of {@code offload} and {@code data}. */
final class RuleReader {
  /** A class file has two bytes for a line number, and for the length of a method. */
  static final int LAST_LINE = 65_535;

  static final int DEEPEST_COLLAPSE = 16;
  static final int WIDEST_GROUP = 1_024;

  private RuleReader() {}

  static List<Rule> rules(List<Node> entries) {
    List<Rule> rules = new ArrayList<>();
    Map<String, Integer> positions = new HashMap<>();
    List<String> places = new ArrayList<>();
    for (Node entry : entries) {
      for (Rule rule : rules(entry)) {
        Integer earlier = positions.putIfAbsent(rule.method().toString(), rules.size());
        if (earlier == null) {
          rules.add(rule);
          places.add(entry.place());
        } else if (!rules.get(earlier).equals(rule)) {
          throw entry.wrong(
              "'"
                  + rule.method()
                  + "' is already marked with other keys at "
                  + places.get(earlier)
                  + "; join the two entries");
        }
      }
    }
    return rules;
  }

  private static List<Rule> rules(Node entry) {
    Fields fields = new Fields(withMethodKey(entry), Keys.RULE);
    List<MethodPattern> methods = fields.each("method", MethodPattern::parse);
    if (methods.isEmpty()) {
      throw entry.wrong("an entry of 'offload' needs a 'method', as in com.acme.Heat#step");
    }
    List<LoopRule> loops = new ArrayList<>();
    for (Node loop : fields.items("loops")) {
      loops.add(loop(loop));
    }
    List<Rule> rules = new ArrayList<>();
    for (MethodPattern method : methods) {
      rules.add(
          new Rule(
              method,
              fields.choice("math", MathMode.EXACT),
              fields.flag("reassociate"),
              fields.flag("private-state"),
              arrays(fields, "resident"),
              arrays(fields, "create"),
              sections(fields, "copyin"),
              sections(fields, "copyout"),
              sections(fields, "copy"),
              loops));
    }
    return rules;
  }

  /** An entry that is only a name is short for one with only that {@code method}. */
  private static Node withMethodKey(Node entry) {
    if (entry instanceof Node.Scalar name && !name.text().startsWith("method:")) {
      Node.Scalar key = new Node.Scalar(entry.place(), "method");
      return new Node.Mapping(entry.place(), List.of(new Node.Entry(key, name)));
    }
    return entry;
  }

  private static List<ArrayName> arrays(Fields fields, String key) {
    return fields.each(key, ArrayName::parse);
  }

  private static List<DeclaredSection> sections(Fields fields, String key) {
    List<DeclaredSection> all = new ArrayList<>();
    for (List<DeclaredSection> joined : fields.each(key, DeclaredSection::parse)) {
      all.addAll(joined);
    }
    return all;
  }

  private static LoopRule loop(Node entry) {
    Fields fields = new Fields(entry, Keys.LOOP);
    LoopRule loop =
        new LoopRule(
            fields.number("line", 1, LAST_LINE),
            fields.number("index", 0, LAST_LINE),
            fields.flag("independent"),
            fields.flag("seq"),
            fields.number("collapse", 1, DEEPEST_COLLAPSE),
            fields.numbers("tile", 1, WIDEST_GROUP),
            fields.number("vector-length", 1, WIDEST_GROUP));
    if (loop.line().isPresent() == loop.index().isPresent()) {
      throw entry.wrong("an entry of 'loops' needs either a 'line' or an 'index'");
    }
    if (loop.independent() && loop.seq()) {
      throw entry.wrong("a loop cannot be both 'independent' and 'seq'");
    }
    return loop;
  }

  static List<DataRule> data(List<Node> entries) {
    List<DataRule> rules = new ArrayList<>();
    for (Node entry : entries) {
      Fields fields = new Fields(entry, Keys.DATA);
      DataRule rule =
          new DataRule(
              fields.each("arrays", RuleReader::member),
              fields.each("enter", MethodPattern::parse),
              fields.each("exit", MethodPattern::parse),
              fields.flag("finalize"),
              fields.each("update-host", MethodPattern::parse),
              fields.each("update-device", MethodPattern::parse));
      if (rule.arrays().isEmpty()) {
        throw entry.wrong("an entry of 'data' needs 'arrays', as in [com.acme.Model#state]");
      }
      if (rule.enter().isEmpty()) {
        throw entry.wrong("an entry of 'data' needs 'enter', as in com.acme.Model#<init>");
      }
      rules.add(rule);
    }
    return rules;
  }

  private static ArrayName.Member member(String text) {
    if (ArrayName.parse(text) instanceof ArrayName.Member member) {
      return member;
    }
    throw new IllegalArgumentException(
        "'" + text + "' names no class; in 'data' write a field as com.acme.Model#state");
  }
}
