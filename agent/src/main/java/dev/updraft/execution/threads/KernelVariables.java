package dev.updraft.execution.threads;

import dev.updraft.ir.Expr;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/**
 * Where the values of a kernel's class lie. One that only a single method mentions is a local of
 * that method, and any other is a field. The class is therefore written twice: the first time only
 * shows which methods mention each value.
 *
 * <p>No local has to keep its value from one call of its method to the next, because what a loop
 * carries is first set before the loop.
 */
final class KernelVariables {
  static final String OWNER = "dev/updraft/generated/Loop";

  private record Field(String name, Type type) {}

  /** The method that first mentioned each value. */
  private final Map<Object, String> users = new HashMap<>();

  private final Map<String, Map<Object, Type>> byMethod = new HashMap<>();
  private final Map<Object, Field> fields = new LinkedHashMap<>();

  void declareFields(ClassVisitor type) {
    for (Field field : fields.values()) {
      type.visitField(Opcodes.ACC_PRIVATE, field.name, field.type.getDescriptor(), null, null);
    }
  }

  /** The values as one instance method reaches them. */
  final class InMethod {
    private final String method;
    private final InstructionAdapter out;
    private final Map<Object, Integer> slots = new HashMap<>();
    private int free = 1;

    /** Writes the start of the method, whose parameters are these values. */
    InMethod(String method, InstructionAdapter out, Map<?, Type> parameters) {
      this.method = method;
      this.out = out;
      parameters.forEach(this::slot);
      parameters.forEach(
          (key, type) -> {
            if (isField(key, type)) {
              out.load(slot(key, type), type);
              store(key, type);
            }
          });
      // The verifier cannot tell that a variable is read only where a guard has let it be set.
      new LinkedHashMap<>(byMethod.getOrDefault(method, Map.of()))
          .forEach(
              (key, type) -> {
                if (key instanceof Expr variable
                    && !variable.isKnownAtEntry()
                    && !parameters.containsKey(key)
                    && !isField(key, type)) {
                  BytecodeEmitter.constant(out, variable.kind(), 0);
                  store(key, type);
                }
              });
    }

    void load(Object key, Type type) {
      Field field = field(key, type);
      if (field == null) {
        out.load(slot(key, type), type);
      } else {
        out.visitVarInsn(Opcodes.ALOAD, 0);
        out.getfield(OWNER, field.name, type.getDescriptor());
      }
    }

    void store(Object key, Type type) {
      Field field = field(key, type);
      if (field == null) {
        out.store(slot(key, type), type);
      } else {
        out.visitVarInsn(Opcodes.ALOAD, 0);
        if (type.getSize() == 1) {
          out.swap();
        } else {
          out.dupX2();
          out.pop();
        }
        out.putfield(OWNER, field.name, type.getDescriptor());
      }
    }

    void increment(Object key, int amount) {
      if (isField(key, Type.INT_TYPE)) {
        load(key, Type.INT_TYPE);
        out.iconst(amount);
        out.add(Type.INT_TYPE);
        store(key, Type.INT_TYPE);
      } else {
        out.iinc(slot(key, Type.INT_TYPE), amount);
      }
    }

    private boolean isField(Object key, Type type) {
      return field(key, type) != null;
    }

    private @Nullable Field field(Object key, Type type) {
      String first = users.putIfAbsent(key, method);
      if (first == null) {
        byMethod.computeIfAbsent(method, name -> new LinkedHashMap<>()).put(key, type);
      } else if (!first.equals(method) && !fields.containsKey(key)) {
        fields.put(key, new Field("v" + fields.size(), type));
      }
      return fields.get(key);
    }

    private int slot(Object key, Type type) {
      Integer known = slots.putIfAbsent(key, free);
      if (known != null) {
        return known;
      }
      free += type.getSize();
      return free - type.getSize();
    }
  }
}
