package dev.updraft.region;

import dev.updraft.region.JdkCalls.Effect;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** A call whose effect is told by {@link JdkCalls}. */
public final class JdkCallPoint extends CallPoint {
  private final Effect effect;
  private final String why;
  private WeakReference<@Nullable Object> standardStream = new WeakReference<>(null);

  /** The callee is named as in a message. */
  public JdkCallPoint(String site, Effect effect, String callee) {
    super(site);
    this.effect = effect;
    this.why = cannotBeSeenInto(callee);
  }

  @Override
  boolean isHarmless(Environment environment) {
    return effect == Effect.CAPTURES;
  }

  @Override
  void call(Activation frame, @Nullable Object receiver) {
    if (frame.seesDevice() && !staysHarmless(frame, receiver)) {
      frame.region.sync(site, why);
    }
  }

  @Override
  void argument(Activation frame, @Nullable Object value) {
    if (effect == Effect.READS_ARGUMENTS) {
      BulkAccess.read(frame, value, site);
    } else if (effect == Effect.WRITES_ARGUMENTS) {
      BulkAccess.write(frame, value, site);
    } else {
      frame.escape(value, site);
      if (effect != Effect.CAPTURES && frame.region.holding && !JdkCalls.isInert(value)) {
        frame.region.sync(site, why);
      }
    }
  }

  private boolean staysHarmless(Activation frame, @Nullable Object receiver) {
    return switch (effect) {
      case UNKNOWN -> false;
      case DRAWS -> JdkCalls.isOwnGenerator(receiver);
      case PRINTS -> receiver != null && isStandardStream(frame, receiver);
      default -> true;
    };
  }

  private boolean isStandardStream(Activation frame, Object receiver) {
    if (standardStream.refersTo(receiver)) {
      return true;
    }
    boolean standard =
        JdkCalls.isStandardStream(receiver, frame.method.environment.classes.trustedLookup());
    if (standard) {
      standardStream = new WeakReference<>(receiver);
    }
    return standard;
  }
}
