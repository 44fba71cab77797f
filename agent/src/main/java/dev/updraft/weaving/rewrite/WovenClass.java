package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.classes.StoredBytes;
import dev.updraft.weaving.hooks.MethodEntry;
import dev.updraft.weaving.hooks.Role;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What has been woven into one definition of a class. Methods are identified by name and
 * descriptor. It does not keep the class alive.
 */
final class WovenClass {
  final String name;

  /** The class before weaving, as the other agents have left it. */
  final StoredBytes original;

  /** Held while the class is being woven. */
  final Object weaving = new Object();

  private final Map<String, Version> versions = new LinkedHashMap<>();
  private final Map<String, String> leftAlone = new HashMap<>();
  private final Set<String> requested = new HashSet<>();
  private final Set<String> running = new HashSet<>();
  private final List<String> refusalsOfMarked = new ArrayList<>();

  /** How a method was woven. The loops whose indices are {@code omitted} had no room for a gate. */
  record Version(MethodEntry entry, WeavingLevel level, BitSet omitted, Role role, int loops) {}

  /** The name is the binary one. */
  WovenClass(String name, StoredBytes original) {
    this.name = name;
    this.original = original;
  }

  synchronized @Nullable Version version(String method) {
    return versions.get(method);
  }

  synchronized void add(String method, Version version) {
    versions.put(method, version);
  }

  /** Records that a method cannot be woven, and returns whether that is new. */
  synchronized boolean leaveAlone(String method, Role role, String why) {
    boolean isNew = leftAlone.put(method, why) == null;
    if (isNew && role.named()) {
      refusalsOfMarked.add(site(method) + ": left alone, because " + why);
    }
    return isNew;
  }

  synchronized boolean mayWeave(String method) {
    return !leftAlone.containsKey(method);
  }

  synchronized void request(String method) {
    if (mayWeave(method)) {
      requested.add(method);
    }
  }

  synchronized boolean isRequested(String method) {
    return requested.contains(method);
  }

  synchronized void withdrawRequest(String method) {
    requested.remove(method);
  }

  synchronized void refuse(String method) {
    requested.remove(method);
    leftAlone.putIfAbsent(method, "the JVM refused the woven class");
  }

  synchronized Set<String> requested() {
    return Set.copyOf(requested);
  }

  /** Whether the JVM has been given any woven method. */
  synchronized boolean isWoven() {
    return !running.isEmpty();
  }

  /** The JVM has taken these methods in their woven form. */
  synchronized void confirm(Set<String> methods) {
    running.addAll(methods);
    for (String method : methods) {
      Objects.requireNonNull(versions.get(method)).entry.setCurrent(true);
    }
  }

  /** Makes callers take all other methods for unwoven, and returns those. */
  synchronized Set<String> retain(Set<String> methods) {
    Set<String> others = new HashSet<>(running);
    others.removeAll(methods);
    running.removeAll(others);
    for (String method : others) {
      Objects.requireNonNull(versions.get(method)).entry.setCurrent(false);
    }
    return others;
  }

  /**
   * Returns a method's entry if every new call of it runs its woven version, and otherwise null.
   */
  synchronized @Nullable MethodEntry running(String method) {
    Version version = running.contains(method) ? versions.get(method) : null;
    return version == null ? null : version.entry;
  }

  synchronized boolean keepsPrivateState() {
    for (Version version : versions.values()) {
      if (version.role.keepsPrivateState()) {
        return true;
      }
    }
    return false;
  }

  /** Whether rewriting it would end the plans of some streams, whose lambdas get new classes. */
  boolean makesLoopBodies() {
    return entries().stream()
        .map(MethodEntry::get)
        .anyMatch(method -> method != null && method.makesLoopBody());
  }

  synchronized List<MethodEntry> entries() {
    List<MethodEntry> entries = new ArrayList<>();
    for (Version version : versions.values()) {
      entries.add(version.entry);
    }
    return entries;
  }

  /** The marked methods, each as its site. */
  synchronized Set<String> marked() {
    Set<String> sites = new HashSet<>();
    versions.forEach(
        (method, version) -> {
          if (version.role.rule() != null) {
            sites.add(site(method));
          }
        });
    return sites;
  }

  synchronized List<String> status() {
    List<String> lines = new ArrayList<>(refusalsOfMarked);
    versions.forEach(
        (method, version) -> {
          if (version.role.named() && running.contains(method)) {
            String loops = version.loops == 1 ? "1 loop" : version.loops + " loops";
            lines.add(site(method) + ": marked, " + loops);
          }
        });
    return lines;
  }

  private String site(String method) {
    return name + "#" + method.substring(0, method.indexOf('('));
  }
}
