package dev.updraft.weaving.rewrite;

import dev.updraft.ir.Refusal;
import dev.updraft.support.JvmOptions;
import dev.updraft.weaving.classes.ParsedClass;
import dev.updraft.weaving.hooks.MethodEntry;
import dev.updraft.weaving.hooks.Role;
import dev.updraft.weaving.hooks.Thresholds;
import dev.updraft.weaving.hooks.WeavingEnvironment;
import dev.updraft.weaving.hooks.WovenMethod;
import dev.updraft.weaving.rewrite.WovenClass.Version;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The woven code of one method, at the most thorough {@link WeavingLevel} that fits. Making it
 * shares no mutable state with another method's draft and runs no code of the program, so any
 * thread may do it.
 */
final class MethodDraft implements Runnable {
  /** HotSpot leaves longer methods to its interpreter, unless an option tells it not to. */
  private static final int COMPILED_BYTES = 8000;

  private static final int LEGAL_BYTES = 65535;

  /**
   * A method may grow to twice its size, plus this many bytes for each loop's gate. More would slow
   * the JIT down.
   */
  private static final int BYTES_PER_LOOP = 400;

  final MethodNode original;
  final Role role;
  final WovenMethod.Source source;
  final int id;

  private final Shared shared;
  private final @Nullable Version known;
  private int firstThreshold;
  private @Nullable Woven woven;
  private @Nullable Throwable failure;

  /** What the drafts of one class have in common. */
  record Shared(
      WeavingEnvironment environment,
      boolean verifies,
      ClassNode type,
      ClassReader file,
      MarkedCalls marked) {}

  /** A woven method, the level at which it fitted, and the loops that had no room for a gate. */
  record Woven(
      MethodBody body,
      WeavingLevel level,
      BitSet omitted,
      int firstThreshold,
      List<Map.Entry<String, Refusal>> loopsWithoutGate) {}

  /** With a {@code known} version, the code comes out the same as it did then. */
  MethodDraft(
      Shared shared,
      MethodNode original,
      Role role,
      WovenMethod.Source source,
      @Nullable Version known) {
    this.shared = shared;
    this.original = original;
    this.role = role;
    this.source = source;
    this.known = known;
    this.firstThreshold = known == null ? -1 : known.entry().firstThreshold();
    this.id = known == null ? MethodEntry.reserve() : known.entry().id();
  }

  boolean isNew() {
    return known == null;
  }

  @Override
  public void run() {
    try {
      woven = weave();
    } catch (CannotWeave | RuntimeException | Error e) {
      failure = e;
    }
  }

  /** Returns or throws what {@link #run} did. */
  Woven result() throws CannotWeave {
    if (failure instanceof CannotWeave refusal) {
      throw refusal;
    }
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure instanceof RuntimeException exception) {
      throw exception;
    }
    return Objects.requireNonNull(woven);
  }

  private Woven weave() throws CannotWeave {
    if (known != null) {
      return attempt(known.level(), known.omitted()).woven;
    }
    int size = size(original, COMPILED_BYTES);
    boolean mayBeHuge =
        shared.verifies || size > COMPILED_BYTES || JvmOptions.isOff("DontCompileHugeMethods");
    int limit = mayBeHuge ? LEGAL_BYTES : COMPILED_BYTES;
    for (WeavingLevel level : levels()) {
      BitSet omitted = size > room(level, limit) ? null : new BitSet();
      while (omitted != null) {
        Attempt attempt = attempt(level, omitted);
        MethodBody body = attempt.woven.body;
        int room = room(level, limit);
        if (level == WeavingLevel.FEW_GUARDS && !shared.verifies) {
          room = Math.min(room, 2 * size + BYTES_PER_LOOP * (body.flow.loops().size() + 2));
        }
        int excess = size(body.method, room) - room;
        if (excess <= 0) {
          return attempt.woven;
        }
        omitted =
            level.mayOmitGates() ? attempt.loops.omitMore(excess, level.followsCalls()) : null;
      }
    }
    throw new CannotWeave(
        "method-size",
        limit == LEGAL_BYTES
            ? "it would outgrow the 64 KB that a method may have"
            : "it would outgrow the " + COMPILED_BYTES + " bytes that HotSpot still compiles");
  }

  private record Attempt(Woven woven, GatedLoops loops) {}

  private Attempt attempt(WeavingLevel level, BitSet omitted) throws CannotWeave {
    MethodNode code =
        ParsedClass.readMethod(
            shared.file, original.name + original.desc, ClassReader.EXPAND_FRAMES);
    MethodBody body = new MethodBody(shared.type, code, source);
    MethodWeaver weaver =
        new MethodWeaver(body, role, level, !shared.environment.offloadsAlways(), omitted);
    if (firstThreshold < 0) {
      firstThreshold = Thresholds.reserve(body.flow.loops().size());
    }
    weaver.weave(id, firstThreshold, shared.verifies, shared.marked);
    GatedLoops loops = weaver.loops();
    return new Attempt(new Woven(body, level, omitted, firstThreshold, loops.withoutGate()), loops);
  }

  /** The most bytes that the method may have at a level. */
  private int room(WeavingLevel level, int limit) {
    if (level == WeavingLevel.ALL_GUARDS && !isUnderPromise() && !shared.verifies) {
      // The JIT is slow to compile a huge method that has a guard on every access, or gives up.
      return COMPILED_BYTES;
    }
    // With copies of loops, many jumps could exceed 16 bits, which makes the size unpredictable.
    return level.mayOmitGates() ? limit : Math.min(limit, Short.MAX_VALUE);
  }

  private boolean isUnderPromise() {
    return shared.environment.hasPromises() || role.keepsPrivateState();
  }

  /** The levels that are worth trying, starting with the most thorough. */
  private List<WeavingLevel> levels() {
    WeavingEnvironment environment = shared.environment;
    List<WeavingLevel> levels = new ArrayList<>(List.of(WeavingLevel.values()));
    // Under a promise a launch on any thread may move data, so no loop can do without its guards.
    boolean promised = isUnderPromise();
    if (!environment.mayHoldData() || promised) {
      levels.remove(WeavingLevel.FEW_GUARDS);
      levels.remove(WeavingLevel.COARSE_GUARDS);
    }
    if (!environment.mayHoldData() || !(promised || environment.offloadsAlways())) {
      levels.remove(WeavingLevel.ALL_GUARDS);
    }
    return levels;
  }

  /**
   * The size of a method's code in bytes. Where an estimate already settles which side of the limit
   * it is on, this is that somewhat smaller estimate.
   */
  private int size(MethodNode method, int limit) {
    CodeSizeEvaluator estimate = new CodeSizeEvaluator(null);
    method.instructions.accept(estimate);
    if (estimate.getMaxSize() <= limit || estimate.getMinSize() > limit) {
      return estimate.getMinSize();
    }
    ClassNode type = shared.type;
    ClassWriter scratch = new ClassWriter(shared.file, 0);
    scratch.visit(type.version, type.access, type.name, null, type.superName, null);
    method.instructions.resetLabels();
    MethodVisitor code = scratch.visitMethod(method.access, method.name, method.desc, null, null);
    method.instructions.accept(code);
    Label end = new Label();
    code.visitLabel(end);
    // The margin is for loads that become wider when other methods add their constants first, and
    // for far jumps.
    return end.getOffset() + end.getOffset() / 50;
  }
}
