package dev.updraft.region;

import dev.updraft.classes.Classes;
import dev.updraft.classes.Code;
import dev.updraft.classes.Lambda;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodInsnNode;

/** Finds the method that a call runs. */
public final class Callees {
  private final Classes classes;
  private final ClassValue<Map<String, Target>> targets =
      new ClassValue<>() {
        @Override
        protected Map<String, Target> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  /** A call as its instruction spells it. */
  public record Call(int opcode, String owner, String name, String descriptor) {
    public static Call of(MethodInsnNode call) {
      return new Call(call.getOpcode(), call.owner, call.name, call.desc);
    }

    private String key() {
      return opcode + owner + "." + name + descriptor;
    }

    public boolean isVirtual() {
      return opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
    }

    @Override
    public String toString() {
      return owner.replace('/', '.') + "#" + name;
    }
  }

  Callees(Classes classes) {
    this.classes = classes;
  }

  /** The answer of {@link #target} if it needs no work, and else null. */
  @Nullable Target knownTarget(Class<?> caller, Call call, @Nullable Class<?> receiver) {
    Target target = targets.get(receiver == null ? caller : receiver).get(call.key());
    return target != null && target.isOf(classes.generation()) ? target : null;
  }

  /** The receiver's class keeps the answer alive, or for a call without one the caller's. */
  Target target(Class<?> caller, Call call, @Nullable Class<?> receiver) {
    Target target = resolve(caller, call, receiver, classes.generation());
    targets.get(receiver == null ? caller : receiver).put(call.key(), target);
    return target;
  }

  Summary summary(Code code) {
    return new Summariser(classes, this).summarise(code);
  }

  /** Whether using a class can no longer, or could never, run an initialiser of the program's. */
  boolean startsQuietly(Class<?> type) {
    if (JdkCalls.isJdk(type) || classes.fullyInitialised(type)) {
      return true;
    }
    if (classes.declaration(type).isEmpty() || classes.code(type, "<clinit>", "()V").isPresent()) {
      return false;
    }
    for (Class<?> implemented : type.getInterfaces()) {
      if (!startsQuietly(implemented)) {
        return false;
      }
    }
    return type.getSuperclass() == null || startsQuietly(type.getSuperclass());
  }

  /**
   * The end of such an object's constructor happens before its finalizer, on another thread (JLS
   * 17.4.5).
   */
  boolean hasFinalizer(Class<?> type) {
    for (Class<?> at = type; at != null && !JdkCalls.isJdk(at); at = at.getSuperclass()) {
      if (classes.declaration(at).isEmpty() || classes.code(at, "finalize", "()V").isPresent()) {
        return true;
      }
    }
    return false;
  }

  /** What a call runs if it is not virtual, and otherwise the declaration that it names. */
  Optional<Code> declared(Class<?> caller, Call call) {
    return classes
        .find(caller, call.owner())
        .filter(owner -> !JdkCalls.isJdk(owner))
        .flatMap(
            owner ->
                call.opcode() == Opcodes.INVOKESPECIAL
                    ? classes.resolveSpecial(caller, owner, call.name(), call.descriptor())
                    : classes.resolve(owner, call.name(), call.descriptor()));
  }

  static boolean cannotBeOverridden(Code code) {
    int fixed = Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL;
    return (code.method().access & fixed) != 0 || Modifier.isFinal(code.owner().getModifiers());
  }

  private Target resolve(Class<?> caller, Call call, @Nullable Class<?> receiver, long generation) {
    Optional<Code> code;
    boolean dependsOnReceiver = receiver != null;
    if (receiver == null) {
      code = declared(caller, call);
    } else if (JdkCalls.isJdk(receiver)) {
      code = Optional.empty();
    } else if (receiver.isHidden()) {
      code =
          classes
              .lambda(receiver)
              .flatMap(lambda -> implementation(caller, call, receiver, lambda));
    } else {
      code = selected(caller, call, receiver);
      dependsOnReceiver = declared(caller, call).filter(Callees::cannotBeOverridden).isEmpty();
    }
    return new Target(
        receiver,
        code.filter(found -> found.hasBody() && !JdkCalls.isJdk(found.owner()))
            .map(MethodName::of)
            .orElse(null),
        dependsOnReceiver,
        generation);
  }

  private Optional<Code> selected(Class<?> caller, Call call, Class<?> receiver) {
    return classes
        .find(caller, call.owner())
        .flatMap(owner -> classes.resolveVirtual(receiver, owner, call.name(), call.descriptor()));
  }

  /** A lambda's class only passes its arguments on, so the region can be handed right through. */
  private Optional<Code> implementation(
      Class<?> caller, Call call, Class<?> receiver, Lambda lambda) {
    Optional<Code> selected = selected(caller, call, receiver);
    if (selected.isEmpty() || selected.get().owner() != receiver) {
      return selected;
    }
    return classes
        .resolve(lambda.owner(), lambda.name(), lambda.descriptor())
        .filter(code -> cannotBeOverridden(code) && !code.method().name.equals("<init>"));
  }
}
