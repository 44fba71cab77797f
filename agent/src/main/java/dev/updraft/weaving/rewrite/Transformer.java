package dev.updraft.weaving.rewrite;

import dev.updraft.config.Config;
import dev.updraft.log.Log;
import dev.updraft.residency.scope.Residency;
import dev.updraft.weaving.classes.ClassRewriter;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.MethodCode;
import dev.updraft.weaving.classes.StoredBytes;
import dev.updraft.weaving.gate.Offloader;
import dev.updraft.weaving.hooks.MethodEntry;
import dev.updraft.weaving.hooks.Thresholds;
import dev.updraft.weaving.hooks.Weaver;
import dev.updraft.weaving.hooks.WeavingEnvironment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/** Weaves classes as they load, and loaded ones on request. An error leaves a class as it was. */
final class Transformer implements ClassRewriter, Weaver {
  /**
   * Methods with so many instructions are woven in about the time that a rewriting takes anyway.
   */
  private static final int SMALL_CLASS = 1500;

  final WeavingEnvironment environment;
  final Relevance relevance;
  final Loaders loaders = new Loaders();
  final UnmatchedNames matches;

  private final Config config;
  private final Log log;
  private final Classes classes;
  private final WeavingTurns turns = new WeavingTurns();
  private final ThreadLocal<@Nullable Request> requests = new ThreadLocal<>();

  /** A retransformation that this thread has started, and what came of it. */
  private static final class Request {
    final Class<?> type;

    /** One more method that is to be woven. */
    final @Nullable String method;

    /** The loops that must not be running, if the request can wait. */
    final @Nullable RunningLoops spared;

    /** Methods that are woven along with it. */
    List<String> others = List.of();

    /** A method that is no longer to be woven. */
    @Nullable String unwanted;

    /** The methods that lose their woven code along with it. */
    Set<String> dropped = Set.of();

    @Nullable WovenClass record;
    Set<String> woven = Set.of();
    boolean failed;
    boolean isPostponed;

    Request(Class<?> type, @Nullable String method, @Nullable RunningLoops spared) {
      this.type = type;
      this.method = method;
      this.spared = spared;
    }
  }

  Transformer(Config config, Log log, Classes classes, Offloader offloader, Residency residency) {
    this.config = config;
    this.log = log;
    this.classes = classes;
    this.relevance = new Relevance(config);
    this.matches = new UnmatchedNames(relevance.patterns, config.offload());
    this.environment = new WeavingEnvironment(config, log, classes, offloader, residency, this);
  }

  /** The JDK's classes are never woven, nor are the agent's. */
  static boolean isProgram(Class<?> type) {
    return isProgram(type.getClassLoader(), Type.getInternalName(type));
  }

  private static boolean isProgram(@Nullable ClassLoader loader, String internalName) {
    return loader != null
        && !internalName.startsWith("dev/updraft/startup/entry/")
        && !internalName.startsWith("jdk/internal/")
        && loader != ClassLoader.getPlatformClassLoader()
        && loader != Transformer.class.getClassLoader();
  }

  @Override
  public byte @Nullable [] rewrite(
      ClassLoader loader,
      String name,
      @Nullable Class<?> type,
      byte[] bytes,
      Supplier<StoredBytes> stored) {
    if (!isProgram(loader, name)) {
      return null;
    }
    String binaryName = name.replace('/', '.');
    Request request = type == null ? null : requests.get();
    request = request != null && request.type == type ? request : null;
    // A class that was woven before must come out the same, since its callers rely on its guards.
    if (type == null && !environment.mayWork()) {
      if (relevance.mayReachPrivateState(bytes)) {
        environment.withdrawPrivateState(binaryName, "could not be woven");
      }
      return null;
    }
    byte[] woven;
    try {
      boolean wanted =
          request != null
              || (type != null && loaders.find(loader, binaryName) != null)
              || isRelevant(loader, name, bytes);
      woven = wanted ? weave(loader, record(loader, binaryName, stored.get()), request) : null;
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      fail(loader, binaryName, bytes, request, e);
      throw e;
    }
    // Weaving takes long enough for another thread to have begun a loop.
    // A thread that enables guards after this test no longer finds the dropped methods woven.
    if (request != null
        && ((request.spared != null && request.spared.onOtherThreads())
            || (request.unwanted != null && Thresholds.areGuardsEnabled()))) {
      request.isPostponed = true;
      throw new CancellationException();
    }
    return woven;
  }

  boolean isRelevant(ClassLoader loader, String internalName, byte[] bytes) {
    if (relevance.isNamed(internalName)) {
      return true;
    }
    if (!relevance.containsSearchString(bytes)) {
      return false;
    }
    MarkedCalls marked = markedCalls(loader);
    return relevance.refersToMarked(bytes, marked) || marked.overrides.existIn(bytes);
  }

  @Override
  public @Nullable MethodEntry woven(MethodCode code) {
    WovenClass record = loaders.find(code.owner().getClassLoader(), code.owner().getName());
    return record == null || environment.isClosed() || !classes.runs(code.owner(), record.original)
        ? null
        : record.running(key(code));
  }

  @Override
  public @Nullable MethodEntry weave(
      MethodCode code, boolean urgent, Supplier<List<MethodCode>> others) {
    Class<?> type = code.owner();
    MethodEntry known = woven(code);
    if (known != null || environment.isClosed() || !isProgram(type)) {
      return known;
    }
    // A thread that went ahead would be in the old code when another has rewritten the class.
    boolean hasTurn = turns.take(type);
    try {
      WovenClass record = loaders.find(type.getClassLoader(), type.getName());
      if (woven(code) == null && (record == null || record.mayWeave(key(code)))) {
        RunningLoops loops = urgent ? null : new RunningLoops(type, classes);
        if (loops == null || (hasTurn && !loops.onThisThread() && !loops.onOtherThreads())) {
          Request request = new Request(type, key(code), loops);
          request.others =
              others.get().stream()
                  .filter(other -> other.owner() == type)
                  .map(Transformer::key)
                  .toList();
          retransform(request);
        }
      }
    } finally {
      if (hasTurn) {
        turns.end(type);
      }
    }
    return woven(code);
  }

  @Override
  public boolean restore(MethodCode code) {
    Class<?> type = code.owner();
    WovenClass record = loaders.find(type.getClassLoader(), type.getName());
    if (record == null
        || !record.isRequested(key(code))
        || record.makesLoopBodies()
        || environment.isClosed()
        || !turns.take(type)) {
      return false;
    }
    try {
      RunningLoops loops = new RunningLoops(type, classes);
      if (!loops.onThisThread() && !loops.onOtherThreads()) {
        Request request = new Request(type, null, loops);
        request.unwanted = key(code);
        retransform(request);
      }
    } finally {
      turns.end(type);
    }
    return woven(code) == null;
  }

  /** Weaves a loaded class. */
  void retransform(Class<?> type) {
    retransform(new Request(type, null, null));
  }

  private void retransform(Request request) {
    Class<?> type = request.type;
    String method = request.method;
    Request outer = requests.get();
    requests.set(request);
    boolean taken;
    try {
      taken = classes.retransform(type);
    } finally {
      requests.set(outer);
    }
    WovenClass record = request.record;
    if (record != null && request.unwanted != null) {
      if (taken) {
        record.withdrawRequest(request.unwanted);
      } else {
        record.confirm(request.dropped);
      }
    }
    if (request.isPostponed) {
      return;
    }
    if (record != null && taken) {
      record.confirm(request.woven);
    } else if (record != null && !request.failed) {
      log.warn("the JVM refused to redefine " + type.getName() + ", which runs as it did");
    } else if (record == null && !taken && method == null) {
      log.warn(type.getName() + " runs as it did, because it cannot be redefined faithfully");
      if (Classes.classFile(type).filter(relevance::mayReachPrivateState).isPresent()) {
        environment.withdrawPrivateState(type.getName(), "could not be woven");
      }
    }
    if (record != null && method != null && record.running(method) == null) {
      record.refuse(method);
    }
  }

  private byte @Nullable [] weave(
      ClassLoader loader, WovenClass record, @Nullable Request request) {
    Bridge.define(classes.trustedLookup());
    MarkedCalls marked = markedCalls(loader);
    // The lock is contended only when two threads load one class at once, and they must get the
    // same code.
    synchronized (record.weaving) {
      if (request != null) {
        request.record = record;
      }
      ClassWeaver weaver = new ClassWeaver(environment, config, log, record, loader, marked);
      if (request != null && request.method != null) {
        // Each rewriting costs the class its compiled code, and its lambdas their plans. So a small
        // class that is asked for a second time gets all that it may be asked for.
        if (!record.requested().isEmpty()) {
          LoopScan.methodsReachingLoops(weaver.declaration(), SMALL_CLASS).forEach(record::request);
        }
        record.request(request.method);
        request.others.forEach(record::request);
      }
      matches.see(weaver.declaration(), marked.overrides);
      Set<String> requested = new HashSet<>(record.requested());
      requested.remove(request == null ? null : request.unwanted);
      byte[] woven =
          weaver.weave(
              new Roles(config, relevance, marked, weaver.declaration())
                  .choose(requested, new NestedCalls(loader, loaders.of(loader).calledByNested)));
      if (request != null) {
        request.woven = weaver.wovenMethods();
        request.dropped = record.retain(request.woven);
      } else {
        // Classes.runs tells later whether the JVM accepted these bytes.
        record.retain(weaver.wovenMethods());
        record.confirm(weaver.wovenMethods());
      }
      return woven;
    }
  }

  /** Another agent or a debugger may have given the class new code, which starts a new record. */
  private WovenClass record(ClassLoader loader, String binaryName, StoredBytes bytes) {
    Loaders.Known known = loaders.of(loader);
    synchronized (known) {
      WovenClass record = known.classes.get(binaryName);
      if (record != null && record.original == bytes) {
        return record;
      }
      known.replace(binaryName);
      WovenClass fresh = new WovenClass(binaryName, bytes);
      known.classes.put(binaryName, fresh);
      return fresh;
    }
  }

  /**
   * Handles an internal error. A retransformation that this agent started is cancelled; in any
   * other case the class stays unwoven.
   */
  private void fail(
      ClassLoader loader, String name, byte[] bytes, @Nullable Request request, Throwable error) {
    if (request == null) {
      loaders.of(loader).replace(name);
    } else {
      request.failed = true;
    }
    WovenClass record = loaders.find(loader, name);
    if ((record == null || !record.isWoven()) && relevance.mayReachPrivateState(bytes)) {
      environment.withdrawPrivateState(name, "could not be woven");
    }
    log.warn("internal error while weaving " + name + ", which stays as it was: " + error);
  }

  private MarkedCalls markedCalls(ClassLoader loader) {
    return new MarkedCalls(config.offload(), new Supertypes(loader, loaders.of(loader).supertypes));
  }

  private static String key(MethodCode code) {
    return code.method().name + code.method().desc;
  }
}
