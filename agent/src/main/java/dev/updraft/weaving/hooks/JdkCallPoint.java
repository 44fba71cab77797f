package dev.updraft.weaving.hooks;

import dev.updraft.weaving.hooks.JdkCalls.Effect;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** A call of the JDK, whose effect {@link JdkCalls} knows. */
public final class JdkCallPoint extends CallPoint {
  private final Effect effect;
  private final String why;
  private @Nullable BufferRead bufferRead;
  private boolean withoutProviders;
  private @Nullable ThreadLocals threadLocals;
  private WeakReference<@Nullable Object> standardStream = new WeakReference<>(null);

  /** The {@code callee} is the method's name as messages show it. */
  public JdkCallPoint(String site, Effect effect, String callee) {
    super(site);
    this.effect = effect;
    this.why = cannotBeSeenInto(callee);
  }

  @Override
  boolean isHarmless(WovenMethod method) {
    return effect == Effect.CAPTURES;
  }

  @Override
  void call(RegionFrame frame, @Nullable Object receiver) {
    if (effect == Effect.READS_CLOCK) {
      frame.region.awaitKernels();
    } else if (frame.seesDevice() && !staysHarmless(frame, receiver)) {
      frame.beforeUnguardedCode(site, why);
    }
  }

  @Override
  void argument(RegionFrame frame, @Nullable Object value) {
    if (effect == Effect.READS_ARGUMENTS) {
      BulkAccess.read(frame, value, site);
    } else if (effect == Effect.WRITES_ARGUMENTS) {
      BulkAccess.write(frame, value, site);
    } else if (effect != Effect.READS_RECEIVER && effect != Effect.SEARCHES) {
      frame.escape(value, site);
      if (effect != Effect.CAPTURES && frame.seesDevice() && !isInert(value)) {
        frame.beforeUnguardedCode(site, why);
      }
    }
  }

  private boolean isInert(@Nullable Object value) {
    boolean formats = effect == Effect.FORMATS || effect == Effect.PRINTS;
    return JdkCalls.isInert(value) && !(formats && JdkFormatting.mayFormatTime(value));
  }

  /**
   * Whether the program's locale providers may run. The JDK reads its list of providers once, so a
   * negative answer is kept.
   */
  private boolean usesProviders(RegionFrame frame) {
    if (!withoutProviders && frame.method.environment.mayWork()) {
      withoutProviders = !JdkFormatting.mayUseLocaleProviders();
    }
    return !withoutProviders;
  }

  private boolean staysHarmless(RegionFrame frame, @Nullable Object receiver) {
    return switch (effect) {
      case UNKNOWN -> false;
      case READS_RECEIVER -> receiver == null || bufferRead().prepare(frame, receiver, site);
      case DRAWS -> receiver != null && PlainCalls.isGenerator(receiver.getClass());
      case SEARCHES -> !PlainCalls.comparesWithOwnElements(receiver);
      case LOOKS_UP ->
          receiver != null && threadLocals().onlyLooksUp(receiver, frame.method.environment);
      case FORMATS -> !JdkFormatting.mayFormatTime(receiver) && !usesProviders(frame);
      case PRINTS -> receiver != null && isStandardStream(frame, receiver) && !usesProviders(frame);
      default -> true;
    };
  }

  private BufferRead bufferRead() {
    if (bufferRead == null) {
      bufferRead = new BufferRead();
    }
    return bufferRead;
  }

  private ThreadLocals threadLocals() {
    if (threadLocals == null) {
      threadLocals = new ThreadLocals();
    }
    return threadLocals;
  }

  private boolean isStandardStream(RegionFrame frame, Object receiver) {
    if (standardStream.refersTo(receiver)) {
      return true;
    }
    boolean standard =
        frame.method.environment.mayWork()
            && JdkFormatting.isStandardStream(
                receiver, frame.method.environment.classes.trustedLookup());
    if (standard) {
      standardStream = new WeakReference<>(receiver);
    }
    return standard;
  }
}
