package dev.updraft.weaving.rewrite;

import dev.updraft.config.ArrayName;
import dev.updraft.config.DeclaredSection;
import dev.updraft.config.Rule;
import dev.updraft.ir.Kind;
import dev.updraft.weaving.hooks.Role;
import dev.updraft.weaving.hooks.VariablePoint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Writes the code that reports the values of the variables which the config's data clauses name.
 */
final class NamedVariables {
  private static final Type OBJECT = Snippet.typeOf(Kind.REF);

  private final MethodBody body;
  private final boolean hasData;
  private final boolean creates;
  private final Set<String> wanted = new HashSet<>();
  private final List<Variable> parameters = new ArrayList<>();
  private final Map<AbstractInsnNode, Variable> stores = new LinkedHashMap<>();

  private record Variable(String name, Type type, int slot) {}

  /** Call this before the method is changed. */
  NamedVariables(MethodBody body, Role role) {
    this.body = body;
    this.hasData = !role.data().isEmpty();
    this.creates = role.creates();
    Rule rule = role.rule();
    if (rule != null && role.declares()) {
      collect(rule);
    }
    if (hasData || !wanted.isEmpty()) {
      findParameters();
      findStores();
    }
  }

  void passParameters(Snippet code) {
    for (Variable parameter : parameters) {
      pass(code, parameter);
    }
  }

  void passReceiver(Snippet code) {
    if ((hasData || !wanted.isEmpty()) && (body.method.access & Opcodes.ACC_STATIC) == 0) {
      pass(code, new Variable("this", OBJECT, 0));
    }
  }

  /**
   * Reports the method's result, because a factory method's result may hold the arrays of a {@code
   * data} entry, and because the caller may read what it reaches of the data under {@code create}.
   */
  void passResult(Snippet code) {
    if (hasData || creates) {
      code.op(Opcodes.DUP).call("variable", point(VariablePoint.RESULT));
    }
  }

  void watchStores() {
    stores.forEach((store, variable) -> body.after(store, pass(body.snippet(0), variable)));
  }

  private void collect(Rule rule) {
    List<ArrayName> arrays = new ArrayList<>(rule.resident());
    arrays.addAll(rule.create());
    List<String> paths = new ArrayList<>();
    for (List<DeclaredSection> sections : List.of(rule.copyin(), rule.copyout(), rule.copy())) {
      for (DeclaredSection section : sections) {
        arrays.add(section.array());
        for (DeclaredSection.Range range : section.ranges()) {
          paths.addAll(range.start().names());
          paths.addAll(range.length().names());
          paths.addAll(range.stride().names());
        }
      }
    }
    for (ArrayName array : arrays) {
      paths.add(array instanceof ArrayName.Member ? "#" : array.toString());
    }
    for (String path : paths) {
      wanted.add(path.split("\\.", -1)[0]);
    }
  }

  private void findParameters() {
    // Any of the objects may be the holder of a field that is named by its class.
    boolean allObjects = hasData || wanted.contains("#");
    int slot = (body.method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
    AbstractInsnNode first = body.flow.blocks().get(0).first();
    Type[] types = Type.getArgumentTypes(body.method.desc);
    for (int i = 0; i < types.length; i++) {
      String name = body.flow.localName(slot, first).orElse("");
      if (wanted.contains(name)) {
        parameters.add(new Variable(name, types[i], slot));
      }
      if (wanted.contains("arg" + i) || (allObjects && types[i].getSort() == Type.OBJECT)) {
        parameters.add(new Variable("arg" + i, types[i], slot));
      }
      slot += types[i].getSize();
    }
  }

  private void findStores() {
    int firstLocal = Type.getArgumentsAndReturnSizes(body.method.desc) >> 2;
    firstLocal -= (body.method.access & Opcodes.ACC_STATIC) == 0 ? 0 : 1;
    for (AbstractInsnNode node : body.original) {
      Type type =
          switch (node.getOpcode()) {
            case Opcodes.ASTORE -> OBJECT;
            case Opcodes.ISTORE -> Type.INT_TYPE;
            case Opcodes.LSTORE -> Type.LONG_TYPE;
            default -> Type.VOID_TYPE;
          };
      if (type != Type.VOID_TYPE && node instanceof VarInsnNode store && store.var >= firstLocal) {
        String name = body.flow.localName(store.var, store).orElse("");
        if (wanted.contains(name)) {
          stores.put(store, new Variable(name, type, store.var));
        }
      }
    }
  }

  private Snippet pass(Snippet code, Variable variable) {
    int sort = variable.type.getSort();
    if (sort == Type.FLOAT || sort == Type.DOUBLE) {
      return code;
    }
    code.load(variable.type, variable.slot);
    if (sort < Type.ARRAY) {
      code.toBits(variable.type).convert("java/lang/Long", "valueOf", "(J)Ljava/lang/Long;");
    }
    return code.call("variable", point(variable.name));
  }

  private int point(String name) {
    return body.add(new VariablePoint(body.source.site(0), name));
  }
}
