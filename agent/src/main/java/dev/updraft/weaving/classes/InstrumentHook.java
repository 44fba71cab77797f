package dev.updraft.weaving.classes;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the JDK's implementation of {@link Instrumentation} calls once {@link InstrumentPatch} has
 * been applied. That class copies this one into the JDK's package, where it can use JDK types only.
 */
final class InstrumentHook implements ClassFileTransformer {
  /** Is told of each Java agent that starts. */
  static volatile @Nullable Consumer<Instrumentation> starts;

  /** Is told of an agent before it adds a transformer that can retransform. */
  static volatile @Nullable Consumer<Instrumentation> adds;

  /** Returns the transformer to run instead of an agent's transformers that can retransform. */
  static volatile @Nullable BiFunction<Instrumentation, ClassFileTransformer, ClassFileTransformer>
      wraps;

  private final Manager manager;

  /** In the copy, this name stands for the JDK's list of one agent's transformers. */
  abstract static class Manager {
    abstract byte @Nullable [] transform(
        Module module,
        @Nullable ClassLoader loader,
        @Nullable String name,
        @Nullable Class<?> type,
        @Nullable ProtectionDomain domain,
        byte[] bytes);
  }

  private InstrumentHook(Manager manager) {
    this.manager = manager;
  }

  static void started(Instrumentation agent) {
    Consumer<Instrumentation> listener = starts;
    if (listener != null) {
      listener.accept(agent);
    }
  }

  static void adding(Instrumentation agent, boolean canRetransform) {
    Consumer<Instrumentation> listener = adds;
    if (listener != null && canRetransform) {
      listener.accept(agent);
    }
  }

  static byte @Nullable [] run(
      Manager manager,
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> type,
      @Nullable ProtectionDomain domain,
      byte[] bytes,
      Instrumentation agent,
      boolean canRetransform) {
    BiFunction<Instrumentation, ClassFileTransformer, ClassFileTransformer> wrapper = wraps;
    if (wrapper == null || !canRetransform) {
      return manager.transform(module, loader, name, type, domain, bytes);
    }
    try {
      return wrapper
          .apply(agent, new InstrumentHook(manager))
          .transform(module, loader, name, type, domain, bytes);
    } catch (Throwable e) {
      // The JDK treats whatever a transformer throws in the same way.
      return null;
    }
  }

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> type,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    return manager.transform(module, loader, name, type, domain, bytes);
  }
}
