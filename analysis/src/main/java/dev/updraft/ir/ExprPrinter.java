package dev.updraft.ir;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Spells expressions for {@link IrPrinter}. Unlike {@link ExprText}, which shortens them for
 * messages, it leaves nothing out and gives each variable a name of its own.
 */
final class ExprPrinter {
  private static final int LONGEST_INLINE = 56;

  private static final int LOOSEST = 0;
  private static final int COMPARISON = 1;
  private static final int SUM = 2;
  private static final int PRODUCT = 3;
  private static final int ATOM = 4;

  /** Text, and how tightly its outermost operator binds. */
  private record Spelling(String text, int precedence) {}

  private final Consumer<String> definitions;
  private final Map<Expr, Spelling> known = new HashMap<>();
  private final Map<String, Integer> uses = new HashMap<>();

  /** {@code definitions} gets a line for each long expression that is given a name. */
  ExprPrinter(Consumer<String> definitions) {
    this.definitions = definitions;
  }

  String spell(Expr expr) {
    return spelling(expr).text();
  }

  /** Names the counters {@code %i0}, {@code %i1} and so on. */
  String counter(Expr counter) {
    return known.computeIfAbsent(counter, key -> atom("%i" + (count("%i") - 1))).text();
  }

  private Spelling spelling(Expr expr) {
    Spelling spelling = known.get(expr);
    if (spelling == null) {
      spelling = compose(expr);
      if (spelling.text().length() > LONGEST_INLINE) {
        String name = "$" + count("$");
        definitions.accept(name + " = " + spelling.text());
        spelling = atom(name);
      }
      known.put(expr, spelling);
    }
    return spelling;
  }

  private Spelling compose(Expr expr) {
    Op op = expr.op();
    if (op != null) {
      return operator(expr, op);
    } else if (expr.isChoice()) {
      return choice(expr);
    } else if (expr.isVariable()) {
      return atom(variable(expr));
    } else if (expr.isConstant()) {
      return atom(ExprText.constant(expr) + (expr.kind() == Kind.LONG ? "L" : ""));
    }
    String name = expr.nodeKind() instanceof NodeKind.Local ? expr.pool().nameOf(expr) : null;
    return atom(name != null ? name : ExprText.node(expr, operands(expr)));
  }

  private String variable(Expr variable) {
    String name = variable.pool().nameOf(variable);
    if (name == null || !name.matches("[\\w$]+") || name.matches("i?\\d+|v\\d+")) {
      return "%" + count("%");
    }
    int earlier = count(name) - 1;
    return "%" + name + (earlier == 0 ? "" : "." + earlier);
  }

  private Spelling operator(Expr expr, Op op) {
    String sign = ExprText.sign(op);
    if (sign == null) {
      return atom(
          op.name().toLowerCase(Locale.ROOT) + "(" + String.join(", ", operands(expr)) + ")");
    }
    Expr right = expr.operand(1);
    if (op == Op.ADD && right.kind() == Kind.INT && right.isConstant() && right.bits() < 0) {
      return new Spelling(operand(expr.operand(0), SUM) + " - " + -right.bits(), SUM);
    }
    return switch (op) {
      case ADD, SUB -> infix(expr, sign, SUM, SUM);
      case MUL, DIV, REM -> infix(expr, sign, PRODUCT, PRODUCT);
      case EQ, LT, LE -> infix(expr, sign, COMPARISON, SUM);
      default -> infix(expr, sign, LOOSEST, ATOM);
    };
  }

  private Spelling infix(Expr expr, String sign, int precedence, int left) {
    String first = operand(expr.operand(0), left);
    String second = operand(expr.operand(1), Math.max(left, precedence + 1));
    return new Spelling(first + " " + sign + " " + second, precedence);
  }

  /** Conditions are decision diagrams, whose common shapes read better as Java's operators. */
  private Spelling choice(Expr choice) {
    Expr test = choice.operand(0);
    Expr high = choice.operand(1);
    Expr low = choice.operand(2);
    if (choice.kind() != Kind.BOOL || !(high.isConstant() || low.isConstant())) {
      String text = operand(test, COMPARISON) + " ? " + operand(high, COMPARISON);
      return new Spelling(text + " : " + operand(low, COMPARISON), LOOSEST);
    }
    if (high.isConstant() && low.isConstant()) {
      return new Spelling(negation(test), COMPARISON);
    }
    String first = high.isFalse() || low.isTrue() ? negation(test) : operand(test, COMPARISON);
    String sign = high.isTrue() || low.isTrue() ? " || " : " && ";
    return new Spelling(
        first + sign + operand(high.isConstant() ? low : high, COMPARISON), LOOSEST);
  }

  private String negation(Expr test) {
    if (test.op() == Op.EQ || (test.op() == Op.LT && test.operand(0).kind().isInteger())) {
      return infix(test, test.op() == Op.EQ ? "!=" : ">=", COMPARISON, SUM).text();
    }
    return "!" + operand(test, ATOM);
  }

  private String operand(Expr operand, int precedence) {
    Spelling spelling = spelling(operand);
    return spelling.precedence() < precedence ? "(" + spelling.text() + ")" : spelling.text();
  }

  private List<String> operands(Expr expr) {
    return expr.operands().stream().map(this::spell).toList();
  }

  private int count(String prefix) {
    return uses.merge(prefix, 1, Integer::sum);
  }

  private static Spelling atom(String text) {
    return new Spelling(text, ATOM);
  }
}
