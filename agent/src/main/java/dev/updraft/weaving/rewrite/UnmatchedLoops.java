package dev.updraft.weaving.rewrite;

import dev.updraft.config.LoopRule;
import dev.updraft.config.Rule;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Keeps track of the entries of {@code loops} that name no loop of their methods. */
final class UnmatchedLoops {
  private final List<Rule> rules;

  /** The loops of the methods that each rule has matched so far, by its position. */
  private final Map<Integer, Set<Place>> seen = new HashMap<>();

  private record Place(int line, int index) {}

  UnmatchedLoops(List<Rule> all) {
    rules = new ArrayList<>(all);
    rules.removeIf(rule -> rule.loops().isEmpty());
  }

  void see(ClassNode type) {
    for (int i = 0; i < rules.size(); i++) {
      for (MethodNode method : type.methods) {
        if (method.instructions.size() > 0
            && rules.get(i).method().matches(type.name, method.name, method.desc)) {
          Set<Place> places = seen.computeIfAbsent(i, key -> new LinkedHashSet<>());
          for (NaturalLoop loop : MethodFlow.of(type.name, method).loops()) {
            places.add(new Place(loop.line(), loop.index()));
          }
        }
      }
    }
  }

  /**
   * One message for each entry that names no loop. The rules of a list of methods share their
   * entries, so those are judged together, and only once all the methods have been seen.
   */
  List<String> unmatched() {
    Set<String> messages = new LinkedHashSet<>();
    for (Rule rule : rules) {
      for (LoopRule entry : rule.loops()) {
        List<Integer> sharing =
            IntStream.range(0, rules.size())
                .filter(i -> rules.get(i).loops().stream().anyMatch(other -> other == entry))
                .boxed()
                .toList();
        if (seen.keySet().containsAll(sharing)) {
          List<Place> places =
              sharing.stream().flatMap(i -> seen.getOrDefault(i, Set.of()).stream()).toList();
          if (places.stream().noneMatch(place -> entry.names(place.line, place.index))) {
            messages.add(describe(entry, rules.get(sharing.get(0)), places));
          }
        }
      }
    }
    return List.copyOf(messages);
  }

  private static String describe(LoopRule entry, Rule rule, List<Place> places) {
    boolean byLine = entry.line().isPresent();
    String key = byLine ? "line: " + entry.line().getAsInt() : "index: " + entry.index().getAsInt();
    StringJoiner known =
        new StringJoiner(", ", byLine ? "its loops are at lines " : "its indices are ", "");
    places.stream()
        .map(place -> String.valueOf(byLine ? place.line : place.index))
        .distinct()
        .forEach(known::add);
    String help =
        places.isEmpty()
            ? "it has no loop of its own; give the entry to the method that holds the loop"
            : byLine && places.get(0).line == 0
                ? "its class has no line numbers, so use 'index'"
                : known.toString();
    return "'" + key + "' under 'loops' matched no loop of " + rule.method() + ": " + help;
  }
}
