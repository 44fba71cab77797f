package dev.updraft.ir;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Spells an expression for messages, in the source's names where they are known. */
final class ExprText {
  private static final int DEEPEST = 6;

  /**
   * Nobody reads a longer expression. A loaded value is also named by its text, so texts could
   * otherwise multiply from load to load.
   */
  private static final int LONGEST = 60;

  private static final Map<Op, String> SUMS = Map.of(Op.ADD, "+", Op.SUB, "-");
  private static final Map<Op, String> PRODUCTS = Map.of(Op.MUL, "*", Op.DIV, "/", Op.REM, "%");
  private static final Map<Op, String> OTHERS =
      Map.of(
          Op.SHL, "<<", Op.SHR, ">>", Op.USHR, ">>>", Op.AND, "&", Op.OR, "|", Op.XOR, "^", Op.EQ,
          "==", Op.LT, "<", Op.LE, "<=");

  private final boolean atEntry;

  private ExprText(boolean atEntry) {
    this.atEntry = atEntry;
  }

  static String of(Expr expr) {
    return new ExprText(false).spell(expr, 0, 0);
  }

  static String atEntry(Expr expr) {
    return new ExprText(true).spell(expr, 0, 0);
  }

  /** {@code binding} is how tightly the surroundings bind: 1 in a sum, 2 in a product. */
  private String spell(Expr expr, int binding, int depth) {
    String name = expr.pool().nameOf(expr);
    boolean keepsName = expr.kind() == Kind.REF || expr.nodeKind() instanceof NodeKind.Local;
    if (name != null && (keepsName || !atEntry)) {
      return name;
    }
    if (expr.isConstant()) {
      return constant(expr);
    }
    if (depth > DEEPEST) {
      return "...";
    }
    Op op = expr.op();
    String text = op == null ? other(expr, depth + 1) : operator(expr, op, binding, depth + 1);
    return text.length() > LONGEST ? "..." : text;
  }

  /** The infix sign of an operator; null if it is written as a call. */
  static @Nullable String sign(Op op) {
    return SUMS.getOrDefault(op, PRODUCTS.getOrDefault(op, OTHERS.get(op)));
  }

  static String constant(Expr expr) {
    return switch (expr.kind()) {
      case REF -> "null";
      case BOOL -> String.valueOf(expr.isTrue());
      case FLOAT -> Arithmetic.asFloat(expr.bits()) + "f";
      case DOUBLE -> String.valueOf(Arithmetic.asDouble(expr.bits()));
      case INT, LONG -> String.valueOf(expr.bits());
    };
  }

  private String operator(Expr expr, Op op, int binding, int depth) {
    int own = SUMS.containsKey(op) ? 1 : PRODUCTS.containsKey(op) ? 2 : 0;
    String sign = sign(op);
    if (op.name().startsWith("TO_")) {
      return spell(expr.operand(0), binding, depth);
    }
    if (sign == null) {
      StringJoiner call = new StringJoiner(", ", op.name().toLowerCase(Locale.ROOT) + "(", ")");
      expr.operands().forEach(operand -> call.add(spell(operand, 0, depth)));
      return call.toString();
    }
    String right = spell(expr.operand(1), op == Op.ADD ? 1 : own + 1, depth);
    String text =
        spell(expr.operand(0), Math.max(own, 1), depth)
            + (op == Op.ADD && right.startsWith("-") ? "" : sign)
            + right;
    return own < binding ? "(" + text + ")" : text;
  }

  /** Of conditionals within conditionals, only the outermost is spelt. */
  private String other(Expr expr, int depth) {
    return node(
        expr,
        expr.operands().stream()
            .map(part -> spell(part, 0, depth))
            .map(text -> expr.isChoice() && text.contains(" ? ") ? "..." : text)
            .toList());
  }

  /** Spells a node that is neither a constant nor an operator, given the text of its operands. */
  static String node(Expr expr, List<String> parts) {
    NodeKind nodeKind = expr.nodeKind();
    if (nodeKind instanceof NodeKind.Field field) {
      boolean own = parts.isEmpty() || parts.get(0).equals("this") || field.member().isCaptured();
      return (own ? "" : parts.get(0) + ".") + field.member().name();
    } else if (nodeKind instanceof NodeKind.Extent extent) {
      boolean ofBuffer = expr.operand(0).nodeKind() instanceof NodeKind.Contents;
      return parts.get(0)
          + extent.path().spell(subscript -> "[0]")
          + (ofBuffer ? ".limit()" : ".length");
    } else if (nodeKind instanceof NodeKind.Contents) {
      return parts.get(0);
    } else if (nodeKind instanceof NodeKind.Item) {
      return parts.get(0) + "[" + parts.get(1) + "]";
    } else if (nodeKind instanceof NodeKind.Choice) {
      return "(" + parts.get(0) + " ? " + parts.get(1) + " : " + parts.get(2) + ")";
    } else if (nodeKind instanceof NodeKind.Local local) {
      return "local" + local.slot();
    } else if (nodeKind instanceof NodeKind.Variable variable) {
      return "v" + variable.id();
    } else if (nodeKind instanceof NodeKind.Parameter parameter) {
      return parameter.name();
    } else if (nodeKind instanceof NodeKind.Call call) {
      return call.function().name() + "(" + String.join(", ", parts) + ")";
    } else if (nodeKind instanceof NodeKind.Text) {
      return "\"...\"";
    } else if (nodeKind instanceof NodeKind.Is is) {
      return "(" + parts.get(0) + " instanceof " + is.type().name() + ")";
    }
    String name = nodeKind.getClass().getSimpleName().toLowerCase(Locale.ROOT);
    return name + "(" + String.join(", ", parts) + ")";
  }
}
