package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * Additions to a counter that other threads may share. The loop keeps the counter in a variable, as
 * {@link ScalarPromotion} does with a field, and each launch changes it in one atomic step.
 *
 * <pre>{@code
 * for (int row; (row = next.getAndIncrement()) < rows; ) { ... }  // a claim
 * if (isInside) hits.incrementAndGet();                           // a tally
 * }</pre>
 */
final class AtomicCalls {
  static final String PACKAGE = "java/util/concurrent/atomic/";

  private static final String ADDER = PACKAGE + "LongAdder";
  private static final List<String> COUNTERS =
      List.of(PACKAGE + "AtomicInteger", PACKAGE + "AtomicLong", ADDER);

  private AtomicCalls() {}

  static boolean lift(IntrinsicCall call) {
    Expr step = COUNTERS.contains(call.owner()) && !call.isStatic() ? stepOf(call) : null;
    if (step == null || !call.argument(0).isKnownAtEntry()) {
      return false;
    }
    NestBuilder builder = call.builder();
    builder.requireInlining();
    builder.requireKnown(call.argument(0));
    NodeKind.ClassRef type = call.find(call.owner());
    // Only the methods of a LongAdder can be overridden.
    if (call.owner().equals(ADDER)
        && !builder.objects.classOf(call.argument(0)).orElse(type).equals(type)) {
      return false;
    }
    boolean claims = usesResult(call);
    if (!builder.prunedPaths.promotesScalars || (claims && !builder.prunedPaths.mayClaim)) {
      throw call.unsupported();
    }
    if (!claims && builder.tallies.enclosesStore()) {
      throw builder.refuse(Refusal.SHARED_COUNTER, "it counts both before and after a store");
    }
    FrameState.FieldKey key = ScalarPromotion.keyOf(promote(call, type, claims, step.kind()));
    Expr before = Objects.requireNonNull(call.frame().fields.get(key));
    Expr after = before.plus(step);
    call.frame().fields.put(key, after);
    return call.returns(call.name().startsWith("get") ? before : after);
  }

  /** What a call adds, or null if it is no addition. */
  private static @Nullable Expr stepOf(IntrinsicCall call) {
    Kind kind = call.owner().endsWith("Integer") ? Kind.INT : Kind.LONG;
    return switch (call.name()) {
      case "getAndIncrement", "incrementAndGet", "increment" -> call.pool().constant(kind, 1);
      case "getAndDecrement", "decrementAndGet", "decrement" -> call.pool().constant(kind, -1);
      case "getAndAdd", "addAndGet", "add" -> call.argument(1);
      default -> null;
    };
  }

  private static boolean usesResult(IntrinsicCall call) {
    AbstractInsnNode next = call.method().getNext();
    return call.returnType().getSort() != Type.VOID
        && (next == null || (next.getOpcode() != Opcodes.POP && next.getOpcode() != Opcodes.POP2));
  }

  /** Starts the lifting again if the counter is a new one. */
  private static Expr promote(
      IntrinsicCall call, NodeKind.ClassRef type, boolean claims, Kind kind) {
    NestBuilder builder = call.builder();
    PrunedPaths known = builder.prunedPaths;
    Expr holder = builder.world.firstName(call.argument(0));
    NodeKind use = claims ? new NodeKind.Claim() : new NodeKind.Tally();
    Expr counter =
        call.pool().named(call.pool().make(use, kind, List.of(holder)), holder.toString());
    if (known.promoted.contains(counter)) {
      return counter;
    }
    if (known.counterOf(holder).isPresent() || (claims && known.claim().isPresent())) {
      throw builder.refuse(Refusal.SHARED_COUNTER, "it uses " + holder + " in more than one way");
    }
    known.promoted.add(counter);
    // From now on, a read of these fields tells whether its object is one of the counters.
    known.changedFields.addAll(builder.world.instanceFields(type));
    throw new PrunedPaths.Retry();
  }
}
