package dev.updraft.weaving.rewrite;

import dev.updraft.config.MethodPattern;
import dev.updraft.config.NearMatches;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Keeps track of the config's method names that have matched nothing, and of what came close. */
public final class UnmatchedNames {
  private static final int MOST_CANDIDATES = 2000;
  private static final int MOST_LISTED = 5;

  private final List<MethodPattern> patterns;
  private final BitSet matched = new BitSet();
  private final Map<Integer, List<Candidate>> candidates = new HashMap<>();

  private record Candidate(String owner, String name, String descriptor, boolean hasCode) {
    String spell(boolean withParameters) {
      String parameters =
          Arrays.stream(Type.getArgumentTypes(descriptor))
              .map(Type::getClassName)
              .collect(Collectors.joining(", ", "(", ")"));
      return owner.replace('/', '.') + "#" + name + (withParameters ? parameters : "");
    }
  }

  public UnmatchedNames(List<MethodPattern> patterns) {
    this.patterns = patterns;
  }

  public synchronized void see(ClassNode type) {
    for (int i = 0; i < patterns.size(); i++) {
      if (!matched.get(i) && patterns.get(i).mayMatchClass(type.name)) {
        candidates.putIfAbsent(i, new ArrayList<>());
        for (MethodNode method : type.methods) {
          see(i, type, method);
        }
      }
    }
  }

  /** One message for each name without a match. */
  List<String> unmatched(Class<?>[] loaded) {
    return unmatched(pattern -> noClass(pattern, loaded));
  }

  /** The same for a class path, whose classes have these internal names. */
  public List<String> unmatched(List<String> classes) {
    return unmatched(pattern -> ": the class path has no such class" + near(pattern, classes));
  }

  private synchronized List<String> unmatched(Function<MethodPattern, String> noClass) {
    List<String> messages = new ArrayList<>();
    for (int i = matched.nextClearBit(0); i < patterns.size(); i = matched.nextClearBit(i + 1)) {
      MethodPattern pattern = patterns.get(i);
      List<Candidate> seen = candidates.get(i);
      String why = seen == null ? noClass.apply(pattern) : noMethod(pattern, seen);
      messages.add("'" + pattern + "' matched no method" + why);
    }
    return messages;
  }

  synchronized boolean allMatched() {
    return matched.cardinality() == patterns.size();
  }

  private void see(int index, ClassNode type, MethodNode method) {
    boolean hasCode = method.instructions.size() > 0;
    List<Candidate> seen = candidates.get(index);
    if (hasCode && patterns.get(index).matches(type.name, method.name, method.desc)) {
      matched.set(index);
      candidates.remove(index);
    } else if (seen != null
        && seen.size() < MOST_CANDIDATES
        && (method.access & Opcodes.ACC_SYNTHETIC) == 0) {
      seen.add(new Candidate(type.name, method.name, method.desc, hasCode));
    }
  }

  private static String noMethod(MethodPattern pattern, List<Candidate> seen) {
    List<String> near = NearMatches.of(pattern.name(), seen.stream().map(Candidate::name).toList());
    Set<String> spelt = new TreeSet<>();
    for (Candidate candidate : seen) {
      if (pattern.matches(candidate.owner, candidate.name, candidate.descriptor)) {
        return " that has code: it is abstract or native there; name the class that implements it";
      }
      if (near.isEmpty() ? !candidate.name.startsWith("<") : near.contains(candidate.name)) {
        spelt.add(candidate.spell(pattern.parameters() != null));
      }
    }
    String lead = near.isEmpty() ? "; the class itself declares " : "; near matches: ";
    return spelt.isEmpty() ? "" : lead + list(spelt);
  }

  private static String noClass(MethodPattern pattern, Class<?>[] loaded) {
    String wanted = pattern.owner().glob();
    List<String> names = new ArrayList<>();
    for (Class<?> type : loaded) {
      if (type.isArray() || type.isHidden()) {
        continue;
      }
      if (Transformer.isProgram(type)) {
        names.add(type.getName());
      } else if (!wanted.startsWith("*") && pattern.mayMatchClass(Type.getInternalName(type))) {
        return ": the JDK's own classes cannot be marked; mark the method that calls it";
      }
    }
    return ": no such class has been loaded" + near(pattern, names);
  }

  private static String near(MethodPattern pattern, List<String> classes) {
    String wanted = pattern.owner().glob();
    List<String> names =
        classes.stream().map(name -> name.replace('/', '.').replace('$', '.')).toList();
    Set<String> near = new TreeSet<>(NearMatches.of(wanted, names));
    names.stream()
        .filter(name -> lastPart(name).equalsIgnoreCase(lastPart(wanted)))
        .forEach(near::add);
    return near.isEmpty() ? "" : "; near matches: " + list(near);
  }

  private static String lastPart(String name) {
    return name.substring(name.lastIndexOf('.') + 1);
  }

  private static String list(Set<String> names) {
    return names.stream().limit(MOST_LISTED).collect(Collectors.joining(", "))
        + (names.size() > MOST_LISTED ? " and more" : "");
  }
}
