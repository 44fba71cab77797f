package dev.updraft.weaving.rewrite;

import dev.updraft.config.MethodPattern;
import dev.updraft.config.Rule;
import dev.updraft.weaving.hooks.JdkCalls;
import java.util.List;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Tells which calls in the classes of one loader may run a marked method: those that name its
 * class, a subclass, or a supertype of the program's own. No class is loaded for the answer. A
 * wrong answer costs speed only.
 */
final class MarkedCalls {
  final Overrides overrides;
  private final List<Rule> rules;
  private final Supertypes supertypes;

  MarkedCalls(List<Rule> rules, Supertypes supertypes) {
    this.overrides = new Overrides(rules, supertypes);
    this.rules = rules;
    this.supertypes = supertypes;
  }

  boolean mayRunMarked(MethodInsnNode call) {
    return mayRunMarked(call.owner, call.name, call.desc);
  }

  boolean mayRunMarked(String owner, String name, String descriptor) {
    if (JdkCalls.isJdk(owner)) {
      return false;
    }
    for (Rule rule : rules) {
      MethodPattern pattern = rule.method();
      if (pattern.matches(owner, name, descriptor)
          || (pattern.name().equals(name)
              && !name.equals("<init>")
              && isRelated(pattern, owner, name, descriptor))) {
        return true;
      }
    }
    return false;
  }

  private boolean isRelated(MethodPattern pattern, String owner, String name, String descriptor) {
    for (String inherited : supertypes.of(owner)) {
      if (pattern.matches(inherited, name, descriptor)) {
        return true;
      }
    }
    for (String marked : pattern.owner().spellings()) {
      if (supertypes.of(marked).contains(owner) && pattern.matches(marked, name, descriptor)) {
        return true;
      }
    }
    return false;
  }
}
