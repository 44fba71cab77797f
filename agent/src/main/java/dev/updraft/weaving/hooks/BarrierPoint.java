package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.Classes.DeclaredField;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** An instruction, not a call, that may synchronise with another thread or initialise a class. */
public final class BarrierPoint extends HookPoint {
  private final int opcode;
  private final String owner;
  private final String name;
  private final String descriptor;
  private volatile boolean harmless;
  private volatile @Nullable Boolean privateState;

  /**
   * The names are those of the field or the class that the instruction refers to, and are otherwise
   * empty.
   */
  public BarrierPoint(String site, int opcode, String owner, String name, String descriptor) {
    super(site);
    this.opcode = opcode;
    this.owner = owner;
    this.name = name;
    this.descriptor = descriptor;
  }

  @Override
  boolean isHarmless(WeavingEnvironment environment) {
    return harmless;
  }

  void pass(RegionFrame frame) {
    if (!harmless) {
      String reason =
          frame.method.environment.mayWork()
              ? whyUnsafe(frame.method)
              : "the agent cannot look into the instruction";
      if (reason != null) {
        frame.region.sync(site, reason);
      }
    }
  }

  /** The instruction is about to store a value in its field. */
  void store(RegionFrame frame, @Nullable Object value) {
    if (value == null || !ArrayShapes.canReside(value)) {
      return;
    }
    if (!frame.method.keepsState || !isPrivateState(frame)) {
      frame.escape(value, site);
    } else if (frame.region.handOver(value)) {
      frame.method.environment.privateArrays.keep(frame.region.scope(), value, site);
    } else {
      frame.region.escape(value);
    }
  }

  private boolean isPrivateState(RegionFrame frame) {
    Boolean known = privateState;
    if (known == null) {
      DeclaredField field = field(frame.method);
      known = false;
      if (field != null && (field.field().access & Opcodes.ACC_PRIVATE) != 0) {
        for (Rule rule : frame.method.environment.config.offload()) {
          known |=
              rule.privateState()
                  && rule.method().mayMatchClass(Type.getInternalName(field.owner()));
        }
      }
      privateState = known;
    }
    return known;
  }

  private @Nullable String whyUnsafe(WovenMethod method) {
    return switch (opcode) {
      case Opcodes.MONITORENTER, Opcodes.MONITOREXIT -> "a lock is taken or released";
      case Opcodes.LDC -> "a dynamic constant may be computed";
      case Opcodes.NEW ->
          initialiser(method, method.environment.classes.find(method.owner(), owner).orElse(null));
      default -> whyFieldIsUnsafe(method);
    };
  }

  private @Nullable String whyFieldIsUnsafe(WovenMethod method) {
    DeclaredField field = field(method);
    if (field == null) {
      return "the field " + name + " cannot be found";
    }
    if ((field.field().access & Opcodes.ACC_VOLATILE) != 0) {
      return "the field " + name + " is volatile";
    }
    if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC) {
      return initialiser(method, field.owner());
    }
    harmless = true;
    return null;
  }

  private @Nullable DeclaredField field(WovenMethod method) {
    Classes classes = method.environment.classes;
    return classes
        .find(method.owner(), owner)
        .flatMap(type -> classes.declaredField(type, name, descriptor))
        .orElse(null);
  }

  private @Nullable String initialiser(WovenMethod method, @Nullable Class<?> type) {
    if (type == null) {
      return "the class " + owner.replace('/', '.') + " cannot be found";
    }
    if (method.environment.callees.runsNoInitialiser(type)) {
      harmless = true;
      return null;
    }
    return method.environment.classes.initialised(type)
        ? null
        : "the initialiser of " + type.getName() + " runs";
  }
}
