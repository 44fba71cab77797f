package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Lambdas that the nest makes: a call of one is a call of its implementation. */
final class Closures {
  /** {@code host} is the class whose code made it. */
  record Closure(NodeKind.ClassRef host, InvokeDynamicInsnNode site, List<Expr> captured) {
    /** The call that stands for one of the lambda's interface method. */
    Optional<MethodInsnNode> target(MethodInsnNode call) {
      Handle handle = (Handle) site.bsmArgs[1];
      int opcode =
          switch (handle.getTag()) {
            case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
            case Opcodes.H_INVOKESPECIAL -> Opcodes.INVOKESPECIAL;
            default -> Opcodes.INVOKEVIRTUAL;
          };
      // Where the types differ the JVM would cast, widen or box, which is left to the JVM.
      List<Type> taken = List.of(Type.getArgumentTypes(handle.getDesc()));
      List<Type> given = List.of(Type.getArgumentTypes(call.desc));
      boolean fits =
          call.name.equals(site.name)
              && call.desc.equals(site.bsmArgs[0].toString())
              && handle.getTag() != Opcodes.H_NEWINVOKESPECIAL
              && taken.size() >= given.size()
              && taken.subList(taken.size() - given.size(), taken.size()).equals(given)
              && Type.getReturnType(handle.getDesc()).equals(Type.getReturnType(call.desc));
      return fits
          ? Optional.of(
              new MethodInsnNode(opcode, handle.getOwner(), handle.getName(), handle.getDesc()))
          : Optional.empty();
    }
  }

  private final NestBuilder builder;
  private final Map<Expr, Closure> made = new HashMap<>();

  Closures(NestBuilder builder) {
    this.builder = builder;
  }

  void make(InlinedCall inlined, InvokeDynamicInsnNode site, FrameState frame) {
    if (!site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
      throw builder.refuse(Refusal.CALL, "it builds a string, or links a call at run time");
    }
    NodeKind.ClassRef type =
        builder.world.find(inlined.owner(), Type.getReturnType(site.desc).getInternalName());
    builder.world.requireInitialised(type);
    Expr closure = builder.pool.named(builder.pool.variable(Kind.REF), "a lambda");
    List<Expr> captured = frame.pop(Type.getArgumentTypes(site.desc).length);
    made.put(closure, new Closure(inlined.owner(), site, captured));
    frame.push(closure);
  }

  @Nullable Closure of(Expr reference) {
    return made.get(reference);
  }
}
