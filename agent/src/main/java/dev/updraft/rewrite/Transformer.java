package dev.updraft.rewrite;

import dev.updraft.classes.Classes;
import dev.updraft.classes.Code;
import dev.updraft.config.Config;
import dev.updraft.flow.MethodFlow;
import dev.updraft.log.Log;
import dev.updraft.region.Environment;
import dev.updraft.region.MethodEntry;
import dev.updraft.region.Weaver;
import dev.updraft.residency.Residency;
import dev.updraft.weave.Offloader;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/** Weaves classes as they load, and loaded ones on request. An error leaves a class as it was. */
final class Transformer implements ClassFileTransformer, Weaver {
  final Environment environment;
  final Relevance relevance;
  final Loaders loaders = new Loaders();
  final Matches matches;

  private final Config config;
  private final Log log;
  private final Classes classes;
  private final ThreadLocal<@Nullable Request> requests = new ThreadLocal<>();

  /** A retransformation that this thread has started, and what came of it. */
  private static final class Request {
    final Class<?> type;
    final @Nullable String method;
    @Nullable WovenClass record;
    Set<String> woven = Set.of();

    Request(Class<?> type, @Nullable String method) {
      this.type = type;
      this.method = method;
    }
  }

  Transformer(Config config, Log log, Classes classes, Offloader offloader, Residency residency) {
    this.config = config;
    this.log = log;
    this.classes = classes;
    this.relevance = new Relevance(config);
    this.matches = new Matches(relevance.patterns);
    this.environment = new Environment(config, log, classes, offloader, residency, this);
  }

  /** The JDK's classes are never woven, nor are the agent's. */
  static boolean isProgram(Class<?> type) {
    return isProgram(type.getClassLoader(), Type.getInternalName(type));
  }

  private static boolean isProgram(@Nullable ClassLoader loader, String internalName) {
    return loader != null
        && !internalName.startsWith("dev/updraft/entry/")
        && !internalName.startsWith("jdk/internal/")
        && loader != ClassLoader.getPlatformClassLoader()
        && loader != Transformer.class.getClassLoader();
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> given,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (loader == null || name == null || !isProgram(loader, name)) {
      return null;
    }
    String binaryName = name.replace('/', '.');
    // A class that loads in the middle of a retransformation can arrive with the other's Class.
    Class<?> type = given != null && given.getName().equals(binaryName) ? given : null;
    if (type != null && classes.isReading(type)) {
      return null;
    }
    Request request = type == null ? null : requests.get();
    request = request != null && request.type == type ? request : null;
    try {
      boolean wanted =
          request != null
              || (type != null && loaders.find(loader, binaryName) != null)
              || isRelevant(loader, name, bytes);
      return wanted
          ? weave(loader, record(loader, binaryName, bytes), type == null, request)
          : null;
    } catch (RuntimeException | LinkageError | StackOverflowError | OutOfMemoryError e) {
      return fail(loader, binaryName, bytes, e);
    }
  }

  boolean isRelevant(ClassLoader loader, String internalName, byte[] bytes) {
    return relevance.isNamed(internalName)
        || (relevance.hasClue(bytes) && relevance.refersToMarked(bytes, markedCalls(loader)));
  }

  @Override
  public @Nullable MethodEntry woven(Code code) {
    WovenClass record = loaders.find(code.owner().getClassLoader(), code.owner().getName());
    return record == null || environment.isClosed() ? null : record.running(key(code));
  }

  @Override
  public @Nullable MethodEntry weave(Code code, boolean urgent) {
    Class<?> type = code.owner();
    MethodEntry known = woven(code);
    if (known != null || environment.isClosed() || !isProgram(type)) {
      return known;
    }
    WovenClass record = loaders.find(type.getClassLoader(), type.getName());
    if ((record == null || record.mayWeave(key(code))) && (urgent || !isLoopRunning(type))) {
      retransform(type, key(code));
    }
    return woven(code);
  }

  /** Weaves a loaded class, and one more of its methods if that is given. */
  void retransform(Class<?> type, @Nullable String method) {
    Request request = new Request(type, method);
    Request outer = requests.get();
    requests.set(request);
    boolean taken;
    try {
      taken = classes.retransform(type);
    } finally {
      requests.set(outer);
    }
    WovenClass record = request.record;
    if (record != null && taken) {
      record.confirm(request.woven);
    } else if (record != null) {
      log.warn("the JVM refused to redefine " + type.getName() + ", which runs as it did");
    }
    if (record != null && method != null && record.running(method) == null) {
      record.refuse(method);
    }
  }

  private byte @Nullable [] weave(
      ClassLoader loader, WovenClass record, boolean loading, @Nullable Request request) {
    Bridge.define(classes.trustedLookup());
    MarkedCalls marked = markedCalls(loader);
    // Only two threads that load one class at once meet here, and they must get the same code.
    synchronized (record.weaving) {
      if (request != null) {
        request.record = record;
        if (request.method != null) {
          record.request(request.method);
        }
      }
      ClassWeaver weaver = new ClassWeaver(environment, config, log, record, loader, marked);
      matches.see(weaver.declaration());
      byte[] woven =
          weaver.weave(
              new Roles(config, relevance, marked, weaver.declaration())
                  .choose(record.requested()));
      record.setWoven(woven);
      if (request != null) {
        request.woven = weaver.wovenMethods();
      } else if (loading) {
        record.confirm(weaver.wovenMethods());
      }
      return woven;
    }
  }

  /** Another agent or a debugger may have given the class new code, which starts a new record. */
  private WovenClass record(ClassLoader loader, String binaryName, byte[] bytes) {
    Loaders.Known known = loaders.of(loader);
    synchronized (known) {
      WovenClass record = known.classes.get(binaryName);
      if (record != null && Arrays.equals(record.original, bytes)) {
        return record;
      }
      if (record != null) {
        record.entries().forEach(MethodEntry::supersede);
        known.replaced.add(record);
      }
      WovenClass fresh = new WovenClass(binaryName, bytes);
      known.classes.put(binaryName, fresh);
      return fresh;
    }
  }

  private byte @Nullable [] fail(ClassLoader loader, String name, byte[] bytes, Throwable error) {
    log.warn("internal error while weaving " + name + ", which stays as it was: " + error);
    WovenClass record = loaders.find(loader, name);
    byte[] before = record != null && Arrays.equals(record.original, bytes) ? record.woven() : null;
    if (before == null && relevance.mayReachPrivateState(bytes)) {
      environment.withdrawPrivateState(name, "could not be woven");
    }
    return before;
  }

  private MarkedCalls markedCalls(ClassLoader loader) {
    return new MarkedCalls(config.offload(), loader, loaders.of(loader).supertypes);
  }

  private boolean isLoopRunning(Class<?> type) {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.filter(frame -> frame.getDeclaringClass() == type).toList())
        .stream()
        .flatMap(frame -> classes.code(type, frame.getMethodName(), frame.getDescriptor()).stream())
        .anyMatch(code -> !MethodFlow.of(type.getName(), code.method()).loops().isEmpty());
  }

  private static String key(Code code) {
    return code.method().name + code.method().desc;
  }
}
