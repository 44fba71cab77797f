package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.hooks.MethodEntry;
import dev.updraft.weaving.hooks.Role;
import dev.updraft.weaving.hooks.Thresholds;
import dev.updraft.weaving.hooks.WeavingEnvironment;
import dev.updraft.weaving.hooks.WovenMethod;
import dev.updraft.weaving.rewrite.WovenClass.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The woven code of one method, at the greatest depth that fits. Making it touches nothing that
 * another method's draft does, and runs no code of the program, so any thread may.
 */
final class MethodDraft implements Runnable {
  /** HotSpot leaves longer methods to its interpreter. */
  private static final int COMPILED_BYTES = 8000;

  private static final int LEGAL_BYTES = 65535;

  /**
   * Guards may double a method, beyond what its loops' gates take. More would slow the JIT down.
   */
  private static final int BYTES_PER_LOOP = 400;

  final MethodNode original;
  final Role role;
  final WovenMethod.Source source;
  final int id;

  private final Shared shared;
  private final @Nullable Version known;
  private @Nullable Woven woven;
  private @Nullable Throwable failure;

  /** What the drafts of one class have in common. */
  record Shared(
      WeavingEnvironment environment,
      boolean verifies,
      ClassNode type,
      byte[] bytes,
      MarkedCalls marked) {}

  /** The result. */
  record Woven(
      MethodBody body, WeavingLevel depth, int firstThreshold, List<String> loopsWithoutGate) {}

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
    this.id = known == null ? MethodEntry.reserve() : known.entry().id();
  }

  /** Reads one method of a class file. */
  static MethodNode read(byte[] bytes, String key, int options) {
    ClassNode holder =
        new ClassNode(Opcodes.ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return key.startsWith(name) && key.equals(name + descriptor)
                ? super.visitMethod(access, name, descriptor, signature, exceptions)
                : null;
          }
        };
    new ClassReader(bytes).accept(holder, options);
    return holder.methods.get(0);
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
    boolean always = shared.environment.offloadsAlways();
    int size = size(original, COMPILED_BYTES);
    int limit = shared.verifies || size > COMPILED_BYTES ? LEGAL_BYTES : COMPILED_BYTES;
    int firstThreshold = known == null ? -1 : known.entry().firstThreshold();
    for (WeavingLevel depth : known == null ? depths() : List.of(known.depth())) {
      // Beyond the reach of a plain jump the size can no longer be told beforehand.
      int room = depth.followsCalls() ? Math.min(limit, Short.MAX_VALUE) : limit;
      if (known == null && size > room) {
        continue;
      }
      MethodBody body =
          new MethodBody(
              shared.type,
              read(shared.bytes, original.name + original.desc, ClassReader.EXPAND_FRAMES),
              source);
      int loops = body.flow.loops().size();
      if (depth == WeavingLevel.FEW_GUARDS && !always && !shared.verifies) {
        room = Math.min(room, 2 * size + BYTES_PER_LOOP * (loops + 2));
      }
      MethodWeaver weaver = new MethodWeaver(body, role, depth, !always);
      firstThreshold = firstThreshold < 0 ? Thresholds.reserve(loops) : firstThreshold;
      weaver.weave(id, firstThreshold, shared.verifies, shared.marked);
      if (known != null || size(body.method, room) <= room) {
        return new Woven(body, depth, firstThreshold, weaver.loops().withoutGate());
      }
    }
    throw new CannotWeave(
        "method-size",
        limit == LEGAL_BYTES
            ? "it would outgrow the 64 KB that a method may have"
            : "it would outgrow the " + COMPILED_BYTES + " bytes that HotSpot still compiles");
  }

  /** The depths that are worth trying, from the most thorough. */
  private List<WeavingLevel> depths() {
    WeavingEnvironment environment = shared.environment;
    List<WeavingLevel> depths = new ArrayList<>(List.of(WeavingLevel.values()));
    // Under a promise a launch on any thread may move data, so no loop can do without its guards.
    boolean promised = environment.hasPromises() || role.keepsPrivateState();
    if (!environment.mayHoldData() || promised) {
      depths.remove(WeavingLevel.FEW_GUARDS);
    }
    if (!environment.mayHoldData() || !(promised || environment.offloadsAlways())) {
      depths.remove(WeavingLevel.ALL_GUARDS);
    }
    return depths;
  }

  /** The bytes of a method's code, or a somewhat smaller number on the same side of the limit. */
  private int size(MethodNode method, int limit) {
    CodeSizeEvaluator estimate = new CodeSizeEvaluator(null);
    method.instructions.accept(estimate);
    if (estimate.getMaxSize() <= limit || estimate.getMinSize() > limit) {
      return estimate.getMinSize();
    }
    ClassNode type = shared.type;
    ClassWriter scratch = new ClassWriter(new ClassReader(shared.bytes), 0);
    scratch.visit(type.version, type.access, type.name, null, type.superName, null);
    method.instructions.resetLabels();
    MethodVisitor code = scratch.visitMethod(method.access, method.name, method.desc, null, null);
    method.instructions.accept(code);
    Label end = new Label();
    code.visitLabel(end);
    // Constants that other methods add first can widen a load here, as can a far jump.
    return end.getOffset() + end.getOffset() / 50;
  }
}
