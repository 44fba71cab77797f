package dev.updraft.weaving.rewrite;

import dev.updraft.config.Config;
import dev.updraft.config.DataRule;
import dev.updraft.config.MethodPattern;
import dev.updraft.config.Rule;
import dev.updraft.weaving.hooks.Bytecodes;
import dev.updraft.weaving.hooks.JdkCalls;
import dev.updraft.weaving.hooks.Role;
import dev.updraft.weaving.hooks.StreamPoint;
import dev.updraft.weaving.hooks.WeavingEnvironment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Chooses the methods of a class to weave. Callees in the same class are woven along with their
 * callers, since weaving them later would leave the callers' running frames uncompiled.
 */
final class Roles {
  private final Config config;
  private final Relevance relevance;
  private final MarkedCalls marked;
  private final ClassNode type;
  private final Map<String, MethodNode> bodies = new LinkedHashMap<>();

  private final Map<MethodNode, Rule> namedRules = new HashMap<>();

  /** The rules of the lambdas in marked methods, and of the methods that override marked ones. */
  private final Map<MethodNode, Rule> derivedRules = new HashMap<>();

  private final Map<MethodNode, Role> chosen = new LinkedHashMap<>();
  private final Map<MethodNode, Boolean> reachesNumericLoop = new HashMap<>();
  private final boolean guardsData;
  private final boolean needsEveryGuard;
  private @Nullable Boolean bulk;

  Roles(Config config, Relevance relevance, MarkedCalls marked, ClassNode type) {
    this.config = config;
    this.relevance = relevance;
    this.marked = marked;
    this.type = type;
    this.guardsData = WeavingEnvironment.mayHoldData(config);
    this.needsEveryGuard = WeavingEnvironment.needsEveryGuard(config);
    for (MethodNode method : type.methods) {
      if (method.instructions.size() > 0) {
        bodies.put(method.name + method.desc, method);
        Rule rule = config.ruleFor(type.name, method.name, method.desc).orElse(null);
        if (rule != null && (method.access & Opcodes.ACC_BRIDGE) == 0) {
          namedRules.put(method, rule);
        }
      }
    }
  }

  /**
   * Chooses the methods and their roles. The {@code requested} ones, given by name and descriptor,
   * are those that running regions have asked for.
   */
  Map<MethodNode, Role> choose(Set<String> requested, NestedCalls nested) {
    for (MethodNode method : bodies.values()) {
      Rule rule = namedRules.get(method);
      if (rule == null && !marked.overrides.overriddenBy(type, method).isEmpty()) {
        rule = Rule.STRICT;
        derivedRules.put(method, rule);
      }
      if (rule != null) {
        markLambdas(method, rule);
      }
    }
    List<MethodNode> timeLoops = new ArrayList<>();
    for (MethodNode method : bodies.values()) {
      if (!isRoot(method)) {
        continue;
      }
      if (holdsTimeLoop(method)) {
        timeLoops.add(method);
      } else {
        add(method, null);
      }
    }
    // These come last, because one that a marked method calls has that method's rule.
    for (MethodNode method : timeLoops) {
      add(method, new SetUpCalls(method));
    }
    // A nested class may call back into this one while a frame of it is running.
    if (!chosen.isEmpty() && !isMarkedInBulk() && hasUnchosenLoop()) {
      addLoopsReachedFrom(nested.into(type));
    }
    for (Map.Entry<String, MethodNode> method : bodies.entrySet()) {
      if (requested.contains(method.getKey())) {
        add(method.getValue(), null);
      }
    }
    return chosen;
  }

  private boolean hasUnchosenLoop() {
    for (MethodNode method : bodies.values()) {
      if (!chosen.containsKey(method) && LoopScan.hasLoop(method)) {
        return true;
      }
    }
    return false;
  }

  /** Adds the methods with loops among some methods, and among all that they call in this class. */
  private void addLoopsReachedFrom(Predicate<String> isStart) {
    List<MethodNode> open = new ArrayList<>();
    for (Map.Entry<String, MethodNode> method : bodies.entrySet()) {
      if (isStart.test(method.getKey())) {
        open.add(method.getValue());
      }
    }
    Set<MethodNode> seen = new HashSet<>(open);
    while (!open.isEmpty()) {
      MethodNode method = open.remove(open.size() - 1);
      if (LoopScan.hasLoop(method)) {
        add(method, null);
      }
      for (AbstractInsnNode instruction : method.instructions) {
        MethodNode callee = ownTarget(instruction);
        if (callee != null && seen.add(callee)) {
          open.add(callee);
        }
      }
    }
  }

  /** Adds a method and its callees, but for the large ones of its own {@code setUp} calls. */
  private void add(MethodNode root, @Nullable SetUpCalls setUp) {
    List<MethodNode> open = new ArrayList<>(List.of(root));
    while (!open.isEmpty()) {
      MethodNode method = open.remove(open.size() - 1);
      if (!chosen.containsKey(method)) {
        chosen.put(method, roleOf(method, true));
        for (AbstractInsnNode instruction : method.instructions) {
          MethodNode callee = ownTarget(instruction);
          if (callee != null
              && !(method == root && setUp != null && setUp.isLarge(instruction, callee))
              && isWorthWeaving(callee)) {
            open.add(callee);
          }
        }
      }
    }
  }

  /** Whether a method has {@link SetUpCalls} that may stay without guards. */
  private boolean holdsTimeLoop(MethodNode method) {
    return config.when() == Config.When.PROFITABLE
        && !needsEveryGuard
        && !namedRules.containsKey(method)
        && !derivedRules.containsKey(method)
        && LoopScan.repeatsCall(method, marked::mayRunMarked);
  }

  /** Whether a method is woven for its own sake, and not because a woven one calls it. */
  private boolean isRoot(MethodNode method) {
    boolean passedOver =
        isMarkedInBulk()
            && !hasCandidateLoop(method)
            && !(guardsData && LoopScan.hasLoop(method) && reachesNumericLoop(method));
    if (passedOver && !relevance.hasPromises) {
      return false;
    }
    if (namedRules.containsKey(method) && !isMarkedInBulk()) {
      return true;
    }
    Role role = roleOf(method, false);
    if (!role.opensRegion() || role.keepsPrivateState() || !role.data().isEmpty()) {
      return role.opensRegion();
    }
    if (isMarkedInBulk()) {
      return !passedOver;
    }
    // A caller is woven to keep data on a device, or because its loop tells how many calls will
    // come.
    return role.rule() != null
        || (guardsData
            ? !onlyRecurses(method)
            : LoopScan.repeatsCall(method, marked::mayRunMarked));
  }

  private boolean isWorthWeaving(MethodNode callee) {
    if (isMarkedInBulk()) {
      return reachesNumericLoop(callee);
    }
    return (guardsData ? needsGuards(callee) : mayLeadToLoop(callee)) && !onlyRecurses(callee);
  }

  /**
   * Whether this class is marked only by patterns such as {@code com.acme.**#*}, which name neither
   * it nor its methods. Most of what they match is not numeric code, and weaving all of that would
   * cost seconds.
   */
  private boolean isMarkedInBulk() {
    if (bulk == null) {
      boolean named = config.when() != Config.When.PROFITABLE;
      boolean matched = false;
      for (Rule rule : config.offload()) {
        MethodPattern pattern = rule.method();
        if (pattern.mayMatchClass(type.name)) {
          matched = true;
          named |= !pattern.isBulk() || rule.privateState();
        }
      }
      bulk = matched && !named;
    }
    return bulk;
  }

  private boolean hasCandidateLoop(MethodNode method) {
    return LoopScan.hasNumericLoop(method) || LoopScan.hasStreamLoop(method, false);
  }

  /** Whether a method or one that it calls in this class has a numeric loop. */
  private boolean reachesNumericLoop(MethodNode method) {
    Boolean known = reachesNumericLoop.putIfAbsent(method, false);
    if (known != null) {
      return known;
    }
    boolean leads = hasCandidateLoop(method);
    for (AbstractInsnNode instruction : method.instructions) {
      MethodNode callee = leads ? null : ownTarget(instruction);
      leads |= callee != null && reachesNumericLoop(callee);
    }
    reachesNumericLoop.put(method, leads);
    return leads;
  }

  /**
   * Whether a method calls itself and has no loop. A larger frame would reduce the depth that it
   * can reach, so it is woven only if a region needs it.
   */
  private boolean onlyRecurses(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (ownTarget(instruction) == method) {
        return !LoopScan.hasLoop(method);
      }
    }
    return false;
  }

  private static boolean mayLeadToLoop(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call && CallGuards.mayRunProgram(call)) {
        return true;
      }
    }
    return LoopScan.hasLoop(method) || LoopScan.hasStreamLoop(method, true);
  }

  private Role roleOf(MethodNode method, boolean chosenAnyway) {
    Rule named = namedRules.get(method);
    Rule rule = named != null ? named : derivedRule(method);
    List<DataRule> data = new ArrayList<>();
    for (DataRule each : config.data()) {
      if (names(each.enter(), method)
          || names(each.exit(), method)
          || names(each.updateHost(), method)
          || names(each.updateDevice(), method)) {
        data.add(each);
      }
    }
    boolean keeps = false;
    boolean opens = rule != null || !data.isEmpty();
    for (AbstractInsnNode instruction : method.instructions) {
      keeps |= reachesPrivateState(instruction);
      if (instruction instanceof MethodInsnNode call) {
        opens |= marked.mayRunMarked(call) || (chosenAnyway && StreamPoint.isStreamLoop(call));
      }
    }
    return opens || keeps ? new Role(rule, named != null, true, keeps, data) : Role.CALLEE;
  }

  /**
   * The rule of a lambda or an override, if it has any use for one. Otherwise it would open a
   * region for each element that it is called for.
   */
  private @Nullable Rule derivedRule(MethodNode method) {
    Rule rule = derivedRules.get(method);
    return rule != null && (mayLeadToLoop(method) || (needsEveryGuard && needsGuards(method)))
        ? rule
        : null;
  }

  private boolean names(List<MethodPattern> patterns, MethodNode method) {
    for (MethodPattern pattern : patterns) {
      if ((method.access & Opcodes.ACC_SYNTHETIC) == 0
          && pattern.matches(type.name, method.name, method.desc)) {
        return true;
      }
    }
    return false;
  }

  private void markLambdas(MethodNode method, Rule rule) {
    for (AbstractInsnNode instruction : method.instructions) {
      MethodNode body =
          instruction instanceof InvokeDynamicInsnNode ? ownTarget(instruction) : null;
      if (body != null
          && ((body.access & Opcodes.ACC_SYNTHETIC) != 0 || body.name.contains("$lambda"))
          && derivedRules.putIfAbsent(body, rule) == null) {
        markLambdas(body, rule);
      }
    }
  }

  private @Nullable MethodNode ownTarget(AbstractInsnNode instruction) {
    if (instruction instanceof MethodInsnNode call && call.owner.equals(type.name)) {
      return bodies.get(call.name + call.desc);
    }
    if (instruction instanceof InvokeDynamicInsnNode dynamic
        && JdkCalls.makesLambda(dynamic)
        && dynamic.bsmArgs[1] instanceof Handle body
        && body.getOwner().equals(type.name)) {
      return bodies.get(body.getName() + body.getDesc());
    }
    return null;
  }

  /**
   * Whether an instruction may obtain a private array: from a field, from a compiler's accessor or
   * from a private method that returns an array.
   */
  private boolean reachesPrivateState(AbstractInsnNode instruction) {
    if (instruction instanceof FieldInsnNode access) {
      return Bytecodes.mayBeArrayOfNumbers(Type.getType(access.desc))
          && relevance.hasPrivateState(access.owner)
          && (access.owner.equals(type.name) ? isPrivate(access) : isInNest());
    }
    if (instruction instanceof MethodInsnNode call
        && Bytecodes.isArrayOfNumbers(Type.getReturnType(call.desc))
        && relevance.hasPrivateState(call.owner)) {
      MethodNode own = ownTarget(call);
      return call.name.startsWith("access$")
          || (own != null && (own.access & Opcodes.ACC_PRIVATE) != 0);
    }
    return false;
  }

  private boolean isPrivate(FieldInsnNode access) {
    for (FieldNode field : type.fields) {
      if (field.name.equals(access.name) && (field.access & Opcodes.ACC_PRIVATE) != 0) {
        return true;
      }
    }
    return false;
  }

  private boolean isInNest() {
    return type.nestHostClass != null || type.nestMembers != null;
  }

  private boolean needsGuards(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions) {
      int opcode = instruction.getOpcode();
      if (Bytecodes.readsNumber(opcode)
          || Bytecodes.writesNumber(opcode)
          || opcode == Opcodes.AASTORE
          || (instruction instanceof FieldInsnNode access
              && (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC)
              && access.desc.length() > 1)
          || (instruction instanceof MethodInsnNode call
              && JdkCalls.effect(call, type.superName) != JdkCalls.Effect.NONE)) {
        return true;
      }
    }
    return LoopScan.hasLoop(method);
  }
}
