package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.Classes.DeclaredField;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** An instruction, not a call, that may synchronise with another thread or initialise a class. */
public final class BarrierPoint extends HookPoint {
  private final int opcode;
  private final String owner;
  private final String name;
  private final String descriptor;

  /** The name and descriptor of each further field that the guard stands for. */
  private Set<List<String>> laterFields = Set.of();

  private boolean examined;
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

  /**
   * Makes this guard of an instance field stand for a later read of another field of the same class
   * too. It must be called before the code can run.
   */
  public void alsoCover(String field, String type) {
    if (laterFields.isEmpty()) {
      laterFields = new HashSet<>();
    }
    laterFields.add(List.of(field, type));
  }

  /**
   * The guard never runs in a loop that has no version with guards, so the instruction is looked
   * into here too, unless that would load a class.
   */
  @Override
  boolean isHarmless(WovenMethod method) {
    if (!harmless
        && !examined
        && !owner.isEmpty()
        && method.environment.mayWork()
        && method.environment.classes.findLoaded(method.owner(), owner).isPresent()) {
      examined = true;
      return whyUnsafe(method) == null && harmless;
    }
    return harmless;
  }

  void pass(RegionFrame frame) {
    if (!harmless) {
      String reason =
          frame.method.environment.mayWork()
              ? whyUnsafe(frame.method)
              : "the agent cannot look into the instruction";
      if (reason != null) {
        frame.beforeUnguardedCode(site, reason);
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
      DeclaredField field = field(frame.method, name, descriptor);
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
    for (List<String> later : laterFields) {
      String why = whyVolatile(field(method, later.get(0), later.get(1)), later.get(0));
      if (why != null) {
        return why;
      }
    }
    DeclaredField field = field(method, name, descriptor);
    String why = whyVolatile(field, name);
    if (field == null || why != null) {
      return why;
    }
    if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC) {
      return initialiser(method, field.owner());
    }
    harmless = true;
    return null;
  }

  /** Returns null if the field is known not to be volatile. */
  private static @Nullable String whyVolatile(@Nullable DeclaredField field, String name) {
    if (field == null) {
      return "the field " + name + " cannot be found";
    }
    return (field.field().access & Opcodes.ACC_VOLATILE) != 0
        ? "the field " + name + " is volatile"
        : null;
  }

  private @Nullable DeclaredField field(WovenMethod method, String field, String fieldType) {
    Classes classes = method.environment.classes;
    return classes
        .find(method.owner(), owner)
        .flatMap(type -> classes.declaredField(type, field, fieldType))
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
