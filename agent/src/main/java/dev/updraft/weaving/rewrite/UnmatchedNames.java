package dev.updraft.weaving.rewrite;

import dev.updraft.config.MethodPattern;
import dev.updraft.config.NearMatches;
import dev.updraft.config.Rule;
import dev.updraft.log.Units;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Keeps track of the config's method names that have matched nothing, and of what came close. */
public final class UnmatchedNames {
  private static final int MOST_CANDIDATES = 2000;
  private static final int MOST_LISTED = 5;
  private static final String NOT_LOADED = ": no such class has been loaded";

  private final List<MethodPattern> patterns;
  private final UnmatchedLoops loops;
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

  /** {@code rules} are those whose entries of {@code loops} are to be checked too. */
  public UnmatchedNames(List<MethodPattern> patterns, List<Rule> rules) {
    this.loops = new UnmatchedLoops(rules);
    this.patterns = patterns;
  }

  /** Takes in a class that the config concerns. */
  public void see(ClassNode type, Overrides overrides) {
    // This asks the program's class loader for files, so it must hold no lock.
    List<MethodPattern> overridden = new ArrayList<>();
    for (MethodNode method : type.methods) {
      overridden.addAll(overrides.overriddenBy(type, method));
    }
    see(type, overridden);
  }

  private synchronized void see(ClassNode type, List<MethodPattern> overridden) {
    loops.see(type);
    for (int i = 0; i < patterns.size(); i++) {
      if (overridden.contains(patterns.get(i))) {
        matched.set(i);
      } else if (!matched.get(i) && patterns.get(i).mayMatchClass(type.name)) {
        candidates.putIfAbsent(i, new ArrayList<>());
        for (MethodNode method : type.methods) {
          see(i, type, method);
        }
      }
    }
  }

  /**
   * One message for each name without a match. A config may serve several programs, so the classes
   * that this run merely did not load share one message.
   */
  synchronized List<String> unmatched(Supplier<Class<?>[]> loaded) {
    List<MethodPattern> unloaded = new ArrayList<>();
    List<String> messages =
        messages(
            pattern -> {
              Optional<String> why = noClass(pattern, loaded.get());
              if (why.isEmpty()) {
                unloaded.add(pattern);
              }
              return why;
            });
    if (unloaded.size() == 1) {
      messages.add("'" + unloaded.get(0) + "' matched no method" + NOT_LOADED);
    } else if (!unloaded.isEmpty()) {
      Set<String> classes = new TreeSet<>();
      unloaded.forEach(pattern -> classes.add(pattern.owner().glob()));
      String count = Units.count(classes.size(), "class", "classes");
      messages.add("the config names " + count + " that this run has not loaded: " + list(classes));
    }
    return messages;
  }

  /** The same for a class path, whose classes have these internal names. */
  public synchronized List<String> unmatched(List<String> classes) {
    return messages(
        pattern -> Optional.of(": the class path has no such class" + near(pattern, classes)));
  }

  private List<String> messages(Function<MethodPattern, Optional<String>> noClass) {
    List<String> messages = new ArrayList<>();
    for (int i = matched.nextClearBit(0); i < patterns.size(); i = matched.nextClearBit(i + 1)) {
      MethodPattern pattern = patterns.get(i);
      List<Candidate> seen = candidates.get(i);
      (seen == null ? noClass.apply(pattern) : Optional.of(noMethod(pattern, seen)))
          .ifPresent(why -> messages.add("'" + pattern + "' matched no method" + why));
    }
    messages.addAll(loops.unmatched());
    return messages;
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
        return " that has code: it is abstract or native there, and no class that implements it was"
            + " found";
      }
      if (near.isEmpty() ? !candidate.name.startsWith("<") : near.contains(candidate.name)) {
        spelt.add(candidate.spell(pattern.parameters() != null));
      }
    }
    String lead = near.isEmpty() ? "; the class itself declares " : "; near matches: ";
    return spelt.isEmpty() ? "" : lead + list(spelt);
  }

  /** Empty if nothing suggests that the name is a mistake. */
  private static Optional<String> noClass(MethodPattern pattern, Class<?>[] loaded) {
    String wanted = pattern.owner().glob();
    List<String> names = new ArrayList<>();
    for (Class<?> type : loaded) {
      if (type.isArray() || type.isHidden()) {
        continue;
      }
      if (Transformer.isProgram(type)) {
        names.add(type.getName());
      } else if (!wanted.startsWith("*") && pattern.mayMatchClass(Type.getInternalName(type))) {
        return Optional.of(
            ": the JDK's own classes cannot be marked; mark the method that calls it");
      }
    }
    String near = near(pattern, names);
    return near.isEmpty() || isOnClassPath(pattern)
        ? Optional.empty()
        : Optional.of(NOT_LOADED + near);
  }

  private static boolean isOnClassPath(MethodPattern pattern) {
    try {
      return pattern.owner().spellings().stream()
          .anyMatch(name -> ClassLoader.getSystemResource(name + ".class") != null);
    } catch (SecurityException e) {
      return false;
    }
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
