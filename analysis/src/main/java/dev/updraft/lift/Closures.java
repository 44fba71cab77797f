package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.ArrayList;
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
      // Where numbers differ in type the JVM would widen or box, which is left to the JVM.
      Type result = Type.getReturnType(handle.getDesc());
      Type wanted = Type.getReturnType(call.desc);
      boolean fits =
          call.name.equals(site.name)
              && call.desc.equals(site.bsmArgs[0].toString())
              && handle.getTag() != Opcodes.H_NEWINVOKESPECIAL
              && erased(parameters()).equals(erased(List.of(Type.getArgumentTypes(call.desc))))
              && (result.equals(wanted)
                  || (result.getSort() >= Type.ARRAY && wanted.equals(Type.getType(Object.class))));
      return fits
          ? Optional.of(
              new MethodInsnNode(opcode, handle.getOwner(), handle.getName(), handle.getDesc()))
          : Optional.empty();
    }

    /** What the implementation takes after the captured values, its receiver included. */
    List<Type> parameters() {
      Handle handle = (Handle) site.bsmArgs[1];
      List<Type> taken = new ArrayList<>(List.of(Type.getArgumentTypes(handle.getDesc())));
      if (handle.getTag() != Opcodes.H_INVOKESTATIC) {
        taken.add(0, Type.getObjectType(handle.getOwner()));
      }
      return taken.subList(captured.size(), taken.size());
    }

    private static List<Integer> erased(List<Type> types) {
      return types.stream().map(type -> Math.min(type.getSort(), Type.ARRAY)).toList();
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

  /**
   * Casts the arguments of a generic lambda to the types for which it was made, as the JVM does.
   */
  void cast(Closure closure, List<Expr> arguments) {
    Type[] declared = ((Type) closure.site.bsmArgs[0]).getArgumentTypes();
    Type[] instantiated = ((Type) closure.site.bsmArgs[2]).getArgumentTypes();
    for (int i = 0; i < declared.length; i++) {
      for (Type wanted : List.of(instantiated[i], closure.parameters().get(i))) {
        if (!wanted.equals(declared[i])) {
          builder.objects.cast(
              arguments.get(i), builder.world.find(closure.host, wanted.getInternalName()));
        }
      }
    }
  }

  @Nullable Closure of(Expr reference) {
    return made.get(reference);
  }
}
