package dev.updraft.weaving.rewrite;

import dev.updraft.config.Config;
import dev.updraft.log.Log;
import dev.updraft.residency.scope.Residency;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.gate.Offloader;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Type;

/** The weaving for one config, from its start to its end. */
public final class Weaving {
  private final Instrumentation instrumentation;
  private final Log log;
  private final Classes classes;
  private final Transformer transformer;
  private final OldFrames oldFrames;

  private Weaving(
      Instrumentation instrumentation, Log log, Classes classes, Transformer transformer) {
    this.instrumentation = instrumentation;
    this.log = log;
    this.classes = classes;
    this.transformer = transformer;
    this.oldFrames = new OldFrames(transformer.environment);
  }

  /** Does ahead of time what the first woven class needs under any config. */
  public static void prepare() {
    Bridge.define(Classes.withoutAgent().trustedLookup());
  }

  /** Weaves the classes that are loaded already, and those that load from now on. */
  public static Weaving install(
      Instrumentation instrumentation,
      Config config,
      Log log,
      Classes classes,
      Offloader offloader,
      Residency residency) {
    Transformer transformer = new Transformer(config, log, classes, offloader, residency);
    Weaving weaving = new Weaving(instrumentation, log, classes, transformer);
    classes.rewriteWith(transformer);
    weaving.weaveLoadedClasses();
    return weaving;
  }

  /** One line for each marked method, old frame and name that has matched nothing so far. */
  public List<String> status() {
    List<String> lines = new ArrayList<>();
    for (WovenClass record : transformer.loaders.classes()) {
      lines.addAll(record.status());
    }
    Collections.sort(lines);
    lines.addAll(oldFrames.status());
    lines.addAll(unmatched());
    return lines;
  }

  /** Warns of each name in the config that has matched nothing. */
  public void reportUnmatched() {
    unmatched().forEach(log::warn);
  }

  /**
   * Makes every gate decline, returns all data to the host, closes the residency and restores the
   * bytecode.
   */
  public void uninstall() {
    try {
      // A running frame may still call a restored method, so the data must be on the host before
      // any is restored.
      transformer.environment.close();
    } finally {
      classes.rewriteWith(null);
      for (Class<?> type : instrumentation.getAllLoadedClasses()) {
        WovenClass record = transformer.loaders.find(type.getClassLoader(), type.getName());
        if (record != null && record.isWoven()) {
          if (!classes.retransform(type)) {
            log.warn(type.getName() + " could not be restored; its gates stay shut");
          }
          transformer.environment.forget(type);
        }
      }
      transformer.loaders.all().forEach(Loaders.Known::retire);
    }
  }

  private List<String> unmatched() {
    return transformer.matches.unmatched(instrumentation::getAllLoadedClasses);
  }

  private void weaveLoadedClasses() {
    Set<String> marked = new HashSet<>();
    List<Class<?>> relevant = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (Transformer.isProgram(type)
          && instrumentation.isModifiableClass(type)
          && isRelevant(type)) {
        relevant.add(type);
      }
    }
    for (Class<?> type : relevant) {
      // The class was loaded before the agent, so any running frame may hold one of its arrays
      // already or be about to get one.
      if (transformer.relevance.hasPrivateState(Type.getInternalName(type))) {
        transformer.environment.withdrawPrivateState(
            type.getName(), "was loaded before the agent attached");
      }
    }
    for (Class<?> type : relevant) {
      transformer.retransform(type);
      WovenClass record = transformer.loaders.find(type.getClassLoader(), type.getName());
      if (record != null && record.keepsPrivateState()) {
        transformer.environment.withdrawPrivateState(
            type.getName(), "was loaded before the agent attached");
      }
      if (record != null) {
        marked.addAll(record.marked());
      }
    }
    if (!marked.isEmpty()) {
      oldFrames.note(marked);
    }
  }

  /** Asking the JVM for the bytes of every class would take minutes, so this reads their files. */
  private boolean isRelevant(Class<?> type) {
    String name = Type.getInternalName(type);
    try {
      return transformer.relevance.isNamed(name)
          || Classes.classFile(type)
              .filter(bytes -> transformer.isRelevant(type.getClassLoader(), name, bytes))
              .isPresent();
    } catch (RuntimeException unreadable) {
      return false;
    }
  }
}
