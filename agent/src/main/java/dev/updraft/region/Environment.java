package dev.updraft.region;

import dev.updraft.classes.Classes;
import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.log.Log;
import dev.updraft.residency.Promise;
import dev.updraft.residency.Residency;
import dev.updraft.weave.Gate;
import dev.updraft.weave.LoopSite;
import dev.updraft.weave.Offloader;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all methods that were woven for one config share. */
public final class Environment {
  final Config config;
  final Log log;
  final Classes classes;
  final Residency residency;
  final Weaver weaver;
  final Callees callees;
  final Lambdas lambdas;

  /** Whether data can ever be on a device. */
  final boolean mayHoldData;

  /** Whether the config declares anything of arrays, which a marked loop must then heed. */
  final boolean hasPromises;

  /** By site, the threads that were in a method as it was woven and have not entered it since. */
  final Map<String, Set<Long>> oldCalls = new ConcurrentHashMap<>();

  final Sleepers sleepers = new Sleepers();
  final PrivateArrays privateArrays = new PrivateArrays();

  private final Offloader offloader;
  private volatile boolean closed;
  private final ClassValue<Queue<WovenMethod>> pinned =
      new ClassValue<>() {
        @Override
        protected Queue<WovenMethod> computeValue(Class<?> type) {
          return new ConcurrentLinkedQueue<>();
        }
      };

  public Environment(
      Config config,
      Log log,
      Classes classes,
      Offloader offloader,
      Residency residency,
      Weaver weaver) {
    this.config = config;
    this.log = log;
    this.classes = classes;
    this.offloader = offloader;
    this.residency = residency;
    this.weaver = weaver;
    this.callees = new Callees(classes);
    this.lambdas = new Lambdas(classes);
    this.mayHoldData =
        config.backend() != Config.Backend.THREADS && config.when() != Config.When.NEVER;
    boolean promises = !config.data().isEmpty();
    for (Rule rule : config.offload()) {
      promises |= Role.declares(rule);
    }
    this.hasPromises = mayHoldData && promises;
  }

  /** From now on every gate declines, also in frames that go on running woven code. */
  public void close() {
    closed = true;
    residency.close();
  }

  /** The thread is in the code that a method had before it was woven. */
  public void noteOldCall(String site, Thread thread) {
    oldCalls.computeIfAbsent(site, key -> ConcurrentHashMap.newKeySet()).add(thread.getId());
  }

  /** Whether the thread has not entered the woven method since {@link #noteOldCall}. */
  public boolean mayBeInOldCall(String site, Thread thread) {
    return oldCalls.getOrDefault(site, Set.of()).contains(thread.getId());
  }

  void entered(WovenMethod method) {
    Set<Long> threads = oldCalls.isEmpty() ? null : oldCalls.get(method.site);
    if (threads != null) {
      threads.remove(Thread.currentThread().getId());
    }
  }

  /** Lets go of what was kept for the methods of a class. */
  public void forget(Class<?> type) {
    pinned.remove(type);
  }

  /** Some code that can reach private arrays runs without guards, so none of them may stay. */
  public void withdrawPrivateState(String site, String why) {
    if (privateArrays.withdraw()) {
      log.warn("private-state is off, because " + site + " " + why);
    }
    residency.revoke(Promise.PRIVATE_STATE, site, why);
  }

  public boolean isClosed() {
    return closed;
  }

  /** The rule of the innermost marked method on this thread's stack. */
  @Nullable Rule ruleOnStack() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.flatMap(frame -> ruleOf(frame).stream()).findFirst())
        .orElse(null);
  }

  private Optional<Rule> ruleOf(StackWalker.StackFrame frame) {
    return config.ruleFor(
        frame.getClassName().replace('.', '/'), frame.getMethodName(), frame.getDescriptor());
  }

  /** Makes a method live exactly as long as its class. */
  void pin(Class<?> owner, WovenMethod method) {
    pinned.get(owner).add(method);
  }

  /** Null if the gate could not be made. */
  @Nullable Gate gateFor(String name, Supplier<LoopSite> site) {
    try {
      return offloader.gateFor(site.get());
    } catch (RuntimeException | LinkageError e) {
      log.warn("internal error at " + name + ", which runs as it always did: " + e);
      return null;
    }
  }
}
