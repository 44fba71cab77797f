package dev.updraft.weaving.classes;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one step after the transformers of all Java agents, whenever those were started.
 *
 * <p>The JVM passes a class first to the transformers that cannot retransform, and then to the
 * others, agent by agent in the order in which the agents started. The step therefore runs after
 * the transformers of the newest agent that has any. The JVM leaves out an agent that is already
 * transforming another class on the same thread, and then the step moves to the agent before it.
 *
 * <p>This code runs while the JDK's own classes load. It uses no lambda and no class that might not
 * be loaded yet, since a class that is needed for its own loading fails for good.
 */
final class TransformerChain
    implements BiFunction<Instrumentation, ClassFileTransformer, ClassFileTransformer> {
  /** The position of every agent that started before this one. */
  private static final int EARLIER = -1;

  /**
   * The step that runs after all agents. In its methods, {@code type} is null for a class that is
   * loading.
   */
  interface LastStep {
    /** Whether this agent has asked for the retransformation, so that no other takes part. */
    boolean isOwn(Class<?> type);

    /**
     * Called before the first agent. Returns the bytes that this agent is to get, or null for the
     * given ones.
     */
    byte @Nullable [] start(Class<?> type, byte[] bytes);

    /**
     * Called with the bytes that the other agents have produced. Returns the bytes that the JVM is
     * to get instead, or null.
     *
     * @param changed whether a transformer that can retransform has replaced the bytes
     */
    byte @Nullable [] finish(
        @Nullable ClassLoader loader,
        @Nullable String name,
        @Nullable Class<?> type,
        byte[] bytes,
        boolean changed);

    /** Another agent has changed a class at a time when {@link #finish} cannot run. */
    void missed(
        @Nullable ClassLoader loader, @Nullable String name, @Nullable Class<?> type, byte[] bytes);
  }

  /** This agent or a later one. */
  private static final class Agent implements ClassFileTransformer {
    final Instrumentation instrumentation;
    volatile boolean isCalled;

    Agent(Instrumentation instrumentation) {
      this.instrumentation = instrumentation;
    }
  }

  /**
   * The state that the JVM's calls of the agents for one class share. Those calls follow one
   * another on one thread.
   */
  private static final class Progress {
    /** The innermost call under way. */
    @Nullable Call running;

    @Nullable String name;
    boolean changed;
    boolean finished;
    int position;
  }

  private final LastStep lastStep;
  private final ThreadLocal<@Nullable Progress> progress = new ThreadLocal<>();
  private volatile Agent[] agents = {};

  private TransformerChain(LastStep lastStep) {
    this.lastStep = lastStep;
  }

  /** {@code own} must belong to the agent that has started last. */
  static void install(Instrumentation own, LastStep lastStep) {
    TransformerChain chain = new TransformerChain(lastStep);
    chain.started(own);
    chain.ensureCalled(own);
    try {
      // This dry run loads and links the code that handles a class of the JDK, at a time when none
      // is loading.
      chain
          .apply(own, chain.agents[0])
          .transform(Object.class.getModule(), null, "java/lang/Object", null, null, new byte[0]);
    } catch (IllegalClassFormatException e) {
      throw new IllegalStateException(e);
    }
    InstrumentPatch.install(own, chain);
  }

  Consumer<Instrumentation> starts() {
    return new Consumer<>() {
      @Override
      public void accept(Instrumentation agent) {
        started(agent);
      }
    };
  }

  Consumer<Instrumentation> adds() {
    return new Consumer<>() {
      @Override
      public void accept(Instrumentation agent) {
        ensureCalled(agent);
      }
    };
  }

  @Override
  public ClassFileTransformer apply(Instrumentation agent, ClassFileTransformer transformers) {
    return new Call(positionOf(agent), transformers);
  }

  private synchronized void started(Instrumentation instrumentation) {
    Agent[] more = Arrays.copyOf(agents, agents.length + 1);
    more[agents.length] = new Agent(instrumentation);
    agents = more;
  }

  /** Gives an agent a transformer that does nothing, so that the JVM calls it from now on. */
  private void ensureCalled(Instrumentation instrumentation) {
    int position = positionOf(instrumentation);
    Agent agent = position == EARLIER ? null : agents[position];
    // Adding the transformer calls this method again, with the monitor held.
    if (agent == null || Thread.holdsLock(agent)) {
      return;
    }
    synchronized (agent) {
      if (!agent.isCalled && instrumentation.isRetransformClassesSupported()) {
        instrumentation.addTransformer(agent, true);
        agent.isCalled = true;
      }
    }
  }

  private int positionOf(Instrumentation instrumentation) {
    Agent[] all = agents;
    int position = all.length - 1;
    while (position > EARLIER && all[position].instrumentation != instrumentation) {
      position--;
    }
    return position;
  }

  /** The JVM's call of one agent for one class. */
  private final class Call implements ClassFileTransformer {
    private final int position;
    private final ClassFileTransformer transformers;
    private @Nullable Call outer;

    Call(int position, ClassFileTransformer transformers) {
      this.position = position;
      this.transformers = transformers;
    }

    @Override
    public byte @Nullable [] transform(
        Module module,
        @Nullable ClassLoader loader,
        @Nullable String name,
        @Nullable Class<?> given,
        @Nullable ProtectionDomain domain,
        byte[] bytes)
        throws IllegalClassFormatException {
      Progress state = progress.get();
      if (state == null) {
        state = new Progress();
        progress.set(state);
      }
      boolean continues = Objects.equals(name, state.name);
      if (continues && state.finished && position > state.position) {
        // The agent got its first transformer while this class was under way, which is too late.
        return null;
      }
      // For a class that loads in the middle of a retransformation, the JVM may pass the Class that
      // is being retransformed.
      Class<?> type =
          given != null && given.getName().replace('.', '/').equals(name) ? given : null;
      boolean isFirst = !continues || state.finished;
      boolean changed = !isFirst && state.changed;
      boolean finished = false;
      outer = state.running;
      state.running = this;
      try {
        byte[] result = type != null && isFirst ? lastStep.start(type, bytes) : null;
        if (type == null || !lastStep.isOwn(type)) {
          byte[] input = result == null ? bytes : result;
          byte[] output = transformers.transform(module, loader, name, given, domain, input);
          result = output == null ? result : output;
        }
        changed |= result != null;
        finished = isLast();
        byte[] latest = result == null ? bytes : result;
        if (finished && position != EARLIER) {
          byte[] last = lastStep.finish(loader, name, type, latest, changed);
          return last == null ? result : last;
        } else if (finished && (changed || type != null)) {
          lastStep.missed(loader, name, type, latest);
        }
        return result;
      } finally {
        state.running = outer;
        state.name = name;
        state.changed = changed;
        state.finished = finished;
        state.position = position;
      }
    }

    private boolean isLast() {
      Agent[] all = agents;
      for (int later = position + 1; later < all.length; later++) {
        if (all[later].isCalled && !isRunning(later)) {
          return false;
        }
      }
      return true;
    }

    private boolean isRunning(int agent) {
      for (Call call = outer; call != null; call = call.outer) {
        if (call.position == agent) {
          return true;
        }
      }
      return false;
    }
  }
}
