package dev.updraft.weaving.hooks;

import dev.updraft.config.Config;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.Lambda;
import dev.updraft.weaving.classes.MethodCode;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the method that a call runs. */
public final class CallResolver {
  private final Classes classes;
  private final Config config;
  private final ClassValue<Map<String, CallTarget>> targets =
      new ClassValue<>() {
        @Override
        protected Map<String, CallTarget> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  /** A call as its instruction names it, before resolution. */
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

  CallResolver(Classes classes, Config config) {
    this.classes = classes;
    this.config = config;
  }

  /** Whether a callee is worth weaving for the loop that a backward jump closes. */
  boolean mayPay(MethodNode method, JumpInsnNode backward) {
    return config.when() != Config.When.PROFITABLE
        || !HopelessLoops.isOne(method.instructions, backward, config.reassociates());
  }

  /** Returns the cached result of {@link #target}, or null if there is no current one. */
  @Nullable CallTarget knownTarget(Class<?> caller, Call call, @Nullable Class<?> receiver) {
    CallTarget target = targets.get(receiver == null ? caller : receiver).get(call.key());
    return target != null && target.isOf(classes.generation()) ? target : null;
  }

  /**
   * Resolves a call. The result is cached with the receiver's class, or with the caller's if there
   * is no receiver, so that it keeps no class alive.
   */
  CallTarget target(Class<?> caller, Call call, @Nullable Class<?> receiver) {
    CallTarget target = resolve(caller, call, receiver, classes.generation());
    targets.get(receiver == null ? caller : receiver).put(call.key(), target);
    return target;
  }

  MethodSummary summary(MethodCode code) {
    return new MethodSummariser(classes, this).summarise(code);
  }

  /**
   * Whether using a class cannot run an initialiser of the program's, because there is none or it
   * has already run.
   */
  boolean runsNoInitialiser(Class<?> type) {
    if (JdkCalls.isJdk(type) || classes.fullyInitialised(type)) {
      return true;
    }
    if (classes.declaration(type).isEmpty() || classes.code(type, "<clinit>", "()V").isPresent()) {
      return false;
    }
    for (Class<?> implemented : type.getInterfaces()) {
      if (!runsNoInitialiser(implemented)) {
        return false;
      }
    }
    return type.getSuperclass() == null || runsNoInitialiser(type.getSuperclass());
  }

  /**
   * Whether a class has a finalizer. That matters because the end of its constructor then happens
   * before the finalizer, which runs on another thread (JLS 17.4.5).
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
  Optional<MethodCode> declared(Class<?> caller, Call call) {
    return classes
        .find(caller, call.owner())
        .filter(owner -> !JdkCalls.isJdk(owner))
        .flatMap(
            owner ->
                call.opcode() == Opcodes.INVOKESPECIAL
                    ? classes.resolveSpecial(caller, owner, call.name(), call.descriptor())
                    : classes.resolve(owner, call.name(), call.descriptor()));
  }

  static boolean cannotBeOverridden(MethodCode code) {
    int fixed = Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL;
    return (code.method().access & fixed) != 0 || Modifier.isFinal(code.owner().getModifiers());
  }

  private CallTarget resolve(
      Class<?> caller, Call call, @Nullable Class<?> receiver, long generation) {
    Optional<MethodCode> code;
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
      dependsOnReceiver = declared(caller, call).filter(CallResolver::cannotBeOverridden).isEmpty();
    }
    return new CallTarget(
        receiver,
        code.filter(found -> found.hasBody() && !JdkCalls.isJdk(found.owner()))
            .map(MethodName::of)
            .orElse(null),
        dependsOnReceiver,
        generation);
  }

  /** What a virtual call runs for a class of receiver. */
  Optional<MethodCode> selected(Class<?> caller, Call call, Class<?> receiver) {
    return classes
        .find(caller, call.owner())
        .flatMap(owner -> classes.resolveVirtual(receiver, owner, call.name(), call.descriptor()));
  }

  /**
   * Finds the method that implements a lambda. The lambda's class only passes its arguments on, so
   * the region can be handed straight to that method.
   */
  private Optional<MethodCode> implementation(
      Class<?> caller, Call call, Class<?> receiver, Lambda lambda) {
    Optional<MethodCode> selected = selected(caller, call, receiver);
    if (selected.isEmpty() || selected.get().owner() != receiver) {
      return selected;
    }
    return classes
        .resolve(lambda.owner(), lambda.name(), lambda.descriptor())
        .filter(code -> cannotBeOverridden(code) && !code.method().name.equals("<init>"));
  }
}
