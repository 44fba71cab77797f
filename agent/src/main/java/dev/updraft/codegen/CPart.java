package dev.updraft.codegen;

import dev.updraft.codegen.operators.COperators;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A part of a kernel as a C function, which returns whether the thread's work has ended. It has the
 * names that the kernel has. A variable that it sets and that other code uses is passed by address,
 * and copied at its start and its end.
 */
final class CPart {
  private final List<String> parameters = new ArrayList<>();
  private final List<String> arguments = new ArrayList<>();
  private final List<String> before = new ArrayList<>();
  private final List<String> after = new ArrayList<>();
  private final List<Step> steps;
  private final Mentions own;

  /**
   * Works out the function's parameters.
   *
   * @param all the mentions of the whole kernel
   * @param inTable the declarations of the values that lie in the kernel's table, where each part
   *     reads them for itself
   */
  CPart(
      List<Step> steps,
      Mentions all,
      Set<Memory> masked,
      Map<Expr, String> inTable,
      CEmitter names) {
    this.steps = steps;
    own = new Mentions(steps);
    own.memories.forEach(memory -> memory(memory, names.name(memory), masked.contains(memory)));
    own.values.forEach(
        (value, count) -> {
          if (inTable.containsKey(value)) {
            before.add(inTable.get(value));
          } else {
            value(value, names.name(value), count < Objects.requireNonNull(all.values.get(value)));
          }
        });
    if (own.values.keySet().stream().anyMatch(inTable::containsKey)) {
      byValue(CEmitter.TABLE, "table");
    }
    if (own.stops) {
      byValue("volatile GLOBAL jint *", "fault");
    }
    if (own.usesBudget) {
      byAddress("jint ", "budget");
    }
  }

  void define(String name, CEmitter out) {
    String list = parameters.isEmpty() ? "void" : String.join(", ", parameters);
    out.open("OUTLINED jint " + name + "(" + list + ")");
    before.forEach(out::line);
    out.steps(steps);
    after.forEach(out::line);
    out.line("return 0;");
    if (own.stops) {
      out.line("done: return 1;");
    }
    out.close();
  }

  String call(String name) {
    String call = name + "(" + String.join(", ", arguments) + ")";
    return own.stops ? "if (" + call + ") goto done;" : call + ";";
  }

  private void memory(Memory memory, String name, boolean isMasked) {
    String space = memory.storage() == Memory.Storage.PRIVATE ? "" : "GLOBAL ";
    String type =
        (own.written.contains(memory) ? "" : "const ") + COperators.type(memory.element());
    byValue(space + type + " *RESTRICT ", name);
    if (CEmitter.hasOffset(memory)) {
      byValue("jlong ", name + "_offset");
    }
    if (isMasked) {
      byValue("GLOBAL jbyte *RESTRICT ", name + "_mask");
    }
  }

  private void value(Expr value, String name, boolean occursElsewhere) {
    String type = COperators.type(value.kind()) + " ";
    if (own.assigned.contains(value) && occursElsewhere) {
      byAddress(type, name);
    } else if (own.assigned.contains(value)) {
      before.add(type + name + " = 0;");
    } else {
      byValue(type, name);
    }
  }

  private void byValue(String type, String name) {
    parameters.add(type + name);
    arguments.add(name);
  }

  private void byAddress(String type, String name) {
    parameters.add(type + "*" + name + "_at");
    arguments.add("&" + name);
    before.add(type + name + " = *" + name + "_at;");
    after.add("*" + name + "_at = " + name + ";");
  }
}
