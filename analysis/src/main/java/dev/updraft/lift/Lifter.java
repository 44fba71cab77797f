package dev.updraft.lift;

import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.flow.Slot;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Substitution;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodNode;

/**
 * Lifts a loop and all that it calls into the IR, by running the bytecode on expressions. When it
 * meets a path that it cannot lift, it prunes the path and starts again.
 */
public final class Lifter {
  /**
   * All attempts together may lift this many instructions, plus the longest attempt {@link
   * #REPEATS} times. That bounds the time of an analysis by the size of its loop.
   */
  private static final int FREE_INSTRUCTIONS = 60_000;

  private static final int REPEATS = 8;

  private final Exprs pool;
  private final World world;
  private final InlinedCall inlined;
  private final NaturalLoop loop;
  private final LoopBoundary boundary;
  private final PrunedPaths prunedPaths;
  private int instructions;
  private int longest;

  /**
   * Makes a lifter for one loop. It remembers the pruned paths from one call to the next.
   *
   * @param promotesScalars whether fields and single elements that the loop stores to become
   *     variables; if not, a path that stores to a field is left to the original loop
   */
  public Lifter(
      Exprs pool,
      World world,
      World.Method method,
      NaturalLoop loop,
      LoopBoundary boundary,
      Iterations iterations,
      boolean promotesScalars) {
    this.pool = pool;
    this.world = world;
    this.inlined = new InlinedCall(method);
    this.loop = loop;
    this.boundary = boundary;
    this.prunedPaths = new PrunedPaths(loop, promotesScalars, iterations == Iterations.PEELED);
  }

  /** Throws {@link Refused} if the loop cannot be lifted. */
  public RawNest lift() {
    while (instructions < FREE_INSTRUCTIONS + REPEATS * longest) {
      Optional<RawNest> nest = attempt(new NestBuilder(pool, world, prunedPaths));
      if (nest.isPresent()) {
        return nest.get();
      }
    }
    throw Refused.tooLarge("too many of its paths cannot be offloaded");
  }

  /** Empty if the attempt has learned something that the next one must know from its start. */
  private Optional<RawNest> attempt(NestBuilder builder) {
    try {
      Edge entry = new Edge(pool.truth(true), start());
      LoopLifter lifter =
          prunedPaths.peels
              ? LoopLifter.peeled(builder, inlined, loop, entry.frame())
              : new LoopLifter(builder, inlined, loop, entry);
      if (builder.arrays.findParents()
          || (!prunedPaths.peels && builder.promotion.findElements())
          || builder.columns.findAliases()) {
        return Optional.empty();
      }
      builder.results.requireUnshared();
      builder.appends.requireUnread();
      RawNest.Source source = new RawNest.Source(builder, inlined, boundary, entry.frame(), lifter);
      return Optional.of(new RawNest(source, List.of(), lifter.raw(), new Substitution()));
    } catch (PrunedPaths.Retry retry) {
      return Optional.empty();
    } finally {
      instructions += builder.instructions();
      longest = Math.max(longest, builder.instructions());
    }
  }

  private FrameState start() {
    MethodFlow flow = inlined.flow();
    FrameState frame = new FrameState(flow.method().maxLocals, Map.of());
    prunedPaths.promoted.forEach(scalar -> frame.fields.put(ScalarPromotion.keyOf(scalar), scalar));
    for (Slot slot : boundary.liveIns()) {
      Expr value = pool.make(new NodeKind.Local(slot.index()), slot.kind(), List.of());
      String name =
          flow.localName(slot.index(), loop.header().first()).orElse(position(slot.index()));
      frame.locals[slot.index()] = pool.named(value, name);
    }
    return frame;
  }

  /** How a config names a local of a class without debug information. */
  private String position(int slot) {
    MethodNode method = inlined.flow().method();
    int at = (method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
    if (slot < at) {
      return "this";
    }
    Type[] parameters = Type.getArgumentTypes(method.desc);
    for (int i = 0; i < parameters.length; at += parameters[i++].getSize()) {
      if (at == slot) {
        return "arg" + i;
      }
    }
    return "local" + slot;
  }
}
