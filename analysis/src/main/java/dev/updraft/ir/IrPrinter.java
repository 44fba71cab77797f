package dev.updraft.ir;

import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.IntFunction;

/**
 * Prints the IR as indented text, one statement to a line:
 *
 * <pre>
 * for %i0 < max(n - i, 0):
 *   carry %sum = sum
 *   %1 = load a[i + %i0]
 *   next %sum = %sum + %1 -> %sum.1
 * </pre>
 *
 * <p>Variables start with {@code %} and are numbered in the order of printing, so that the text
 * does not depend on how many the passes have made and dropped. A plain name is a value at entry. A
 * long expression is printed once, as {@code $1 = ...}, because expressions share their operands
 * and would otherwise grow exponentially.
 */
public final class IrPrinter {
  private final StringBuilder text = new StringBuilder();
  private final ExprPrinter exprs = new ExprPrinter(this::line);
  private int depth;

  public void line(String line) {
    text.append("  ".repeat(depth)).append(line).append('\n');
  }

  /** Prints a heading, and indents what {@code contents} prints below it. */
  public void block(String heading, Runnable contents) {
    line(heading + ":");
    depth++;
    contents.run();
    depth--;
  }

  public String expr(Expr expr) {
    return exprs.spell(expr);
  }

  /** A loop's counter with its bound, and the loop's guard if it has one. */
  public String range(Loop loop) {
    String counter = exprs.counter(loop.counter());
    Expr trips = loop.trips();
    return counter + (trips == null ? "" : " < " + expr(trips)) + when(loop.guard());
  }

  public void statements(List<? extends Statement> statements) {
    statements.forEach(this::statement);
  }

  /** Prints a body between the definitions and the updates of the values that it carries. */
  public void iteration(List<Loop.Carried> carried, List<Statement> body) {
    carried.forEach(value -> line("carry " + expr(value.current()) + " = " + expr(value.first())));
    statements(body);
    for (Loop.Carried value : carried) {
      line(
          "next "
              + expr(value.current())
              + " = "
              + expr(value.next())
              + " -> "
              + expr(value.result()));
    }
  }

  /** Prints the exits that can be taken, with the locals and the fields that each one sets. */
  public void exits(List<Nest.Exit> exits) {
    for (Nest.Exit exit : exits) {
      StringJoiner values = new StringJoiner(", ", ": ", "").setEmptyValue("");
      exit.outs().forEach((slot, value) -> values.add("local" + slot + " = " + expr(value)));
      exit.stores().forEach((target, value) -> values.add(expr(target) + " = " + expr(value)));
      if (!exit.guard().isFalse()) {
        line((exit.resumes() ? "resume" : "exit") + when(exit.guard()) + values);
      }
    }
  }

  private void statement(Statement statement) {
    if (statement instanceof Loop loop) {
      block("for " + range(loop), () -> loopBody(loop));
    } else if (statement instanceof Access access) {
      line(access(access) + when(access.guard()));
    } else if (statement instanceof Fault fault) {
      line("fault " + fault.why().reason() + when(fault.guard()));
    } else if (statement instanceof Clear clear) {
      line("clear " + temporary(clear.memory()) + when(clear.guard()));
    } else {
      line("barrier" + when(statement.guard()));
    }
  }

  private void loopBody(Loop loop) {
    iteration(loop.carried(), loop.body());
    if (!loop.again().isTrue()) {
      line("while " + expr(loop.again()));
    }
  }

  private String access(Access access) {
    IntFunction<String> subscripts = i -> "[" + expr(access.subscripts().get(i)) + "]";
    Memory memory = access.memory();
    String element =
        memory.layout() instanceof Layout.Temporary
            ? temporary(memory) + memory.layout().path().spell(subscripts)
            : memory.spell(subscripts);
    return switch (access.mode()) {
      case LOAD -> expr(access.value()) + " = load " + element;
      case STORE -> "store " + element + " = " + expr(access.value());
      case ADD -> "atomic " + element + " += " + expr(access.value());
    };
  }

  /** The agent's own memories have no unique names, so their root variables tell them apart. */
  private String temporary(Memory memory) {
    return memory.storage().name().toLowerCase(Locale.ROOT) + expr(memory.root());
  }

  private String when(Expr guard) {
    return guard.isTrue() ? "" : " if " + expr(guard);
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
