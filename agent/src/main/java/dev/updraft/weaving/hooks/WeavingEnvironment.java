package dev.updraft.weaving.hooks;

import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.log.Log;
import dev.updraft.residency.NativeMemory;
import dev.updraft.residency.Promise;
import dev.updraft.residency.scope.Residency;
import dev.updraft.support.StackHeadroom;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.Offloader;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** What all methods that were woven for one config share. */
public final class WeavingEnvironment {
  final Config config;
  final Log log;
  final Classes classes;
  final Residency residency;
  final Weaver weaver;
  final CallResolver callees;
  final RegionLambdas lambdas;

  /** Whether data can ever be on a device. */
  final boolean mayHoldData;

  /**
   * Whether the config has data clauses or {@code data} entries, which a marked loop must then
   * obey.
   */
  final boolean hasPromises;

  /** Whether any rule lets a floating-point sum be reordered. */
  final boolean reassociates;

  final PromiseGuards promiseGuards;

  /** By site, the threads that were in a method as it was woven and have not entered it since. */
  final Map<String, Set<Long>> oldCalls = new ConcurrentHashMap<>();

  final BackOffTimer timer;
  final PrivateArrays privateArrays = new PrivateArrays();

  final CreatedData createdData = new CreatedData();
  final DiscoveryBudget discovery;
  public final Offloader offloader;
  private final boolean tracksAlways;
  private volatile @Nullable ReachedData reachedData;

  private volatile boolean runtimeInitialised;

  /** The generation of classes in which the JDK was last found to be unaltered. */
  private volatile long jdkTrustedIn = -1;

  private volatile boolean closed;

  /** The names of the methods that override marked ones, by the name of their class. */
  private final Map<String, Set<String>> overrides = new ConcurrentHashMap<>();

  private final ClassValue<Queue<WovenMethod>> pinned =
      new ClassValue<>() {
        @Override
        protected Queue<WovenMethod> computeValue(Class<?> type) {
          return new ConcurrentLinkedQueue<>();
        }
      };

  public WeavingEnvironment(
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
    this.timer = new BackOffTimer(offloader);
    this.residency = residency;
    this.weaver = weaver;
    this.callees = new CallResolver(classes, config);
    this.lambdas = new RegionLambdas(classes);
    this.discovery = new DiscoveryBudget(config.when() == Config.When.PROFITABLE);
    this.mayHoldData = mayHoldData(config);
    this.hasPromises = mayHoldData && declaresData(config);
    this.reassociates = config.reassociates();
    this.promiseGuards = new PromiseGuards(config, hasPromises);
    this.tracksAlways = needsEveryGuard(config);
    if (tracksAlways) {
      Thresholds.enableGuards();
    }
  }

  /** Whether data can ever be on a device under a config. */
  public static boolean mayHoldData(Config config) {
    return config.backend() != Config.Backend.THREADS && config.when() != Config.When.NEVER;
  }

  public boolean mayHoldData() {
    return mayHoldData;
  }

  /** Whether the config has data clauses or {@code data} entries. */
  public boolean hasPromises() {
    return hasPromises;
  }

  /** Whether every loop is looked at, however short it is. */
  public boolean offloadsAlways() {
    return config.when() != Config.When.PROFITABLE;
  }

  /** Whether it pays to track the arrays that a region allocates. */
  boolean tracksNewArrays() {
    return tracksAlways || (mayHoldData && offloader.expectsDevice());
  }

  /**
   * Whether this thread may do work that loads classes or reads the program's classes. That needs
   * enough stack and no security manager. Hooks ask before anything but their fast paths, and
   * otherwise let the program run unchanged.
   */
  public boolean mayWork() {
    return StackHeadroom.isAmple() && isPermitted();
  }

  /** As {@link #mayWork}, for a caller that knows its stack to be deep enough. */
  @SuppressWarnings("removal")
  boolean isPermitted() {
    if (System.getSecurityManager() != null) {
      log.warn("a security manager is installed, so loops run as they always did");
      return false;
    }
    return true;
  }

  /** Whether what {@link JdkCalls} says still holds. If not, no data may stay on a device. */
  boolean trustsJdk() {
    long generation = classes.generation();
    if (jdkTrustedIn != generation && JdkCalls.areUnaltered(classes)) {
      jdkTrustedIn = generation;
    }
    return jdkTrustedIn == generation;
  }

  /** Whether a promise may keep data on a device that a frame without guards would miss. */
  public static boolean needsEveryGuard(Config config) {
    return mayHoldData(config) && (declaresData(config) || config.keepsData());
  }

  boolean needsEveryGuard() {
    return tracksAlways;
  }

  private static boolean declaresData(Config config) {
    boolean declares = !config.data().isEmpty();
    for (Rule rule : config.offload()) {
      declares |= Role.declares(rule);
    }
    return declares;
  }

  /**
   * Initialises the classes on the hooks' fast paths, because those may first run with too little
   * stack for an initialiser.
   */
  void initialiseRuntime() {
    if (!runtimeInitialised) {
      try {
        for (Class<?> type :
            List.of(
                Handoff.class,
                Handoff.Mode.class,
                ProgramCallPoint.Reach.class,
                RegionFrame.class,
                Region.class,
                MethodSummary.class)) {
          MethodHandles.lookup().ensureInitialized(type);
        }
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
      runtimeInitialised = true;
    }
  }

  /** From now on every gate declines, also in frames that go on running woven code. */
  public void close() {
    closed = true;
    residency.close();
  }

  /** Records that a thread is still running the code that a method had before it was woven. */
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

  /**
   * Turns {@code private-state} off, because some code that can reach private arrays runs without
   * guards.
   */
  public void withdrawPrivateState(String site, String why) {
    if (privateArrays.withdraw()) {
      log.warn("private-state is off, because " + site + " " + why);
    }
    residency.revoke(Promise.PRIVATE_STATE, site, why);
  }

  public boolean isClosed() {
    return closed;
  }

  /**
   * The rule of the innermost marked method on this thread's stack, or else that of an override of
   * one. It takes some microseconds.
   */
  @Nullable Rule ruleOnStack() {
    StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    Rule rule =
        walker
            .walk(frames -> frames.flatMap(frame -> ruleOf(frame).stream()).findFirst())
            .orElse(null);
    return rule == null
            && !overrides.isEmpty()
            && walker.walk(frames -> frames.anyMatch(this::isOverride))
        ? Rule.STRICT
        : rule;
  }

  /** Notes that a method is marked because it overrides a marked one. */
  void addOverride(String className, String method) {
    overrides.computeIfAbsent(className, name -> ConcurrentHashMap.newKeySet()).add(method);
  }

  private boolean isOverride(StackWalker.StackFrame frame) {
    Set<String> methods = overrides.get(frame.getClassName());
    return methods != null && methods.contains(frame.getMethodName());
  }

  private Optional<Rule> ruleOf(StackWalker.StackFrame frame) {
    String owner = frame.getClassName().replace('.', '/');
    for (Rule rule : config.offload()) {
      // Asking a frame for its method is slow, so its class is looked at first.
      if (rule.method().mayMatchClass(owner)) {
        return config.ruleFor(owner, frame.getMethodName(), frame.getDescriptor());
      }
    }
    return Optional.empty();
  }

  /** Makes a method live exactly as long as its class. */
  void pin(Class<?> owner, WovenMethod method) {
    pinned.get(owner).add(method);
  }

  /** Makes a loop's gate. Warns and returns null if that fails. */
  @Nullable Gate gateFor(LoopOutline loop) {
    try {
      return offloader.gateFor(loop);
    } catch (RuntimeException | LinkageError e) {
      log.warn("internal error at " + loop.name() + ", which runs as it always did: " + e);
      return null;
    }
  }

  /** Made when {@code resident} or {@code create} first names an object. */
  ReachedData reachedData() {
    ReachedData known = reachedData;
    if (known == null) {
      known = new ReachedData(classes, nativeMemory());
      reachedData = known;
    }
    return known;
  }

  NativeMemory nativeMemory() {
    return NativeMemory.shared(classes.trustedLookup());
  }
}
