package dev.updraft.codegen;

import dev.updraft.codegen.operators.COperators;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.PureFunction;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.schedule.Kernel;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets a device compute {@code exp}, {@code sin} and the like with the JVM's bits, where their
 * result is rounded to a float before anything else sees it:
 *
 * <pre>{@code
 * out[i] = (float) (x / (1 + Math.exp(-x)));
 * }</pre>
 *
 * Each such expression becomes a function that follows the range of all the results that the
 * Javadoc allows. Nearly always its ends round to one float. If not, the function uses the device's
 * own result and records its arguments, and after the launch the JVM computes it again.
 */
public final class RoundedFunctions {
  /** A launch with more doubtful values is undone. About one value in ten million is doubtful. */
  public static final int MOST_DOUBTS = 4096;

  private static final Set<Op> ON_RANGES =
      EnumSet.of(Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.NEG, Op.ABS, Op.SQRT, Op.MIN, Op.MAX);

  /** The functions that may take a range, because they never decrease. */
  private static final Set<Op> INCREASING =
      EnumSet.of(Op.EXP, Op.EXPM1, Op.LOG, Op.LOG10, Op.LOG1P, Op.ATAN, Op.CBRT, Op.SINH, Op.TANH);

  private final Map<Expr, Boolean> ranges = new HashMap<>();
  private final Map<Expr, Expr> rewritten = new HashMap<>();
  private final Map<List<Object>, Expr> parameters = new HashMap<>();
  private final Map<Expr, PureFunction> byResult = new HashMap<>();
  private final List<PureFunction> functions = new ArrayList<>();
  private @Nullable Memory doubts;

  /** The first operator of some code that a device cannot compute as the mode demands. */
  public static Optional<Op> unsupported(List<Expr> code, MathMode math) {
    RoundedFunctions rounded = new RoundedFunctions();
    Optional<Op> found = rounded.firstUnsupported(code, math);
    return found.isEmpty() || math != MathMode.EXACT
        ? found
        : rounded.firstUnsupported(code.stream().map(rounded::rewrite).toList(), math);
  }

  private Optional<Op> firstUnsupported(List<Expr> code, MathMode math) {
    List<Expr> parts = new ArrayList<>(Statements.parts(code));
    parts.removeIf(StrictFunctions::replaces);
    List<Expr> calls =
        parts.stream()
            .filter(part -> part.function() != null && !contains(part.function()))
            .toList();
    calls.forEach(call -> parts.addAll(callees(call)));
    return parts.stream()
        .filter(part -> !part.isKnownAtEntry() && !runsAsItIs(part, math))
        .map(Expr::op)
        .findFirst();
  }

  /** What a call computes beside its arguments. */
  private static Set<Expr> callees(Expr call) {
    return call.isKnownAtEntry()
        ? Set.of()
        : Statements.partsWithCallees(List.of(Objects.requireNonNull(call.function()).result()));
  }

  private static boolean runsAsItIs(Expr expr, MathMode math) {
    Op op = expr.op();
    return op == null || Intrinsics.runsOnDevice(op, expr.operand(0).kind(), math);
  }

  /** Throws {@link Refused} if a schedule has parted a function's result from its rounding. */
  Kernel apply(Kernel kernel) {
    List<Expr> code = kernel.code();
    if (firstUnsupported(code, MathMode.EXACT).isEmpty()) {
      return kernel;
    }
    Optional<Op> left = firstUnsupported(code.stream().map(this::rewrite).toList(), MathMode.EXACT);
    if (left.isPresent()) {
      throw new Refused(
          Refusal.CALL, "its kernel would keep the last bit of " + Intrinsics.javaName(left.get()));
    }
    reserveDoubts(kernel);
    return kernel.mapCode(this::rewrite);
  }

  /** Gives a kernel the memory for its {@link #doubts}. */
  void reserveDoubts(Kernel kernel) {
    Exprs pool = kernel.axes().get(0).counter().pool();
    List<Expr> extents = List.of(pool.integer(1 + MOST_DOUBTS * recordLength()));
    doubts =
        Memory.temporary(
            "doubts", Memory.Storage.SCRATCH, pool.variable(Kind.REF), Element.LONG, extents);
  }

  /**
   * The memory into which a kernel records its doubts, or null if it has no such functions. It
   * holds their number as an int, which must start at 0, and from the second long on their records.
   */
  public @Nullable Memory doubts() {
    return doubts;
  }

  /** The longs of a record: the function's number, its result and its arguments. */
  public int recordLength() {
    return 2 + functions.stream().mapToInt(one -> one.parameters().size()).max().orElse(0);
  }

  /** Whether this JVM gets the result that each of some records holds. */
  public boolean agreesWith(long[] records) {
    for (int at = 0; at < records.length; at += recordLength()) {
      PureFunction function = functions.get((int) records[at]);
      ExprInterpreter jvm = ExprInterpreter.ofDefinitions();
      for (int i = 0; i < function.parameters().size(); i++) {
        jvm.define(function.parameters().get(i), records[at + 2 + i]);
      }
      float expected = Arithmetic.asFloat(jvm.applyAsLong(function.result()));
      if (Float.compare(expected, Arithmetic.asFloat(records[at + 1])) != 0) {
        return false;
      }
    }
    return true;
  }

  boolean contains(@Nullable PureFunction function) {
    return functions.contains(function);
  }

  private Expr rewrite(Expr expr) {
    if (expr.isKnownAtEntry() || expr.isVariable()) {
      return expr;
    }
    Expr result = rewritten.get(expr);
    if (result == null) {
      result =
          expr.op() == Op.TO_FLOAT && isRange(expr.operand(0))
              ? call(expr)
              : expr.pool()
                  .make(
                      expr.nodeKind(),
                      expr.kind(),
                      expr.operands().stream().map(this::rewrite).toList());
      rewritten.put(expr, result);
    }
    return result;
  }

  /** Whether it is a double that JVMs may differ in, and whose range can be followed. */
  private boolean isRange(Expr expr) {
    Boolean known = ranges.get(expr);
    if (known == null) {
      Op op = expr.op();
      if (expr.kind() != Kind.DOUBLE || expr.isKnownAtEntry() || StrictFunctions.replaces(expr)) {
        known = false;
      } else if (op != null && !runsAsItIs(expr, MathMode.EXACT)) {
        known = INCREASING.contains(loose(op)) || expr.operands().stream().noneMatch(this::isRange);
      } else {
        known =
            (expr.isChoice() || ON_RANGES.contains(op))
                && expr.operands().stream().anyMatch(this::isRange);
      }
      ranges.put(expr, known);
    }
    return known;
  }

  /** A function of {@code StrictMath} is within the bounds that {@code Math}'s has. */
  private static Op loose(Op op) {
    return Op.valueOf(op.name().replace("STRICT_", ""));
  }

  private Expr call(Expr rounding) {
    Map<Expr, Expr> arguments = new LinkedHashMap<>();
    Expr range = overParameters(rounding.operand(0), arguments, new HashMap<>());
    PureFunction function =
        byResult.computeIfAbsent(
            rounding.pool().apply(Op.TO_FLOAT, range),
            result -> new PureFunction("rounded", List.copyOf(arguments.values()), result));
    if (!functions.contains(function)) {
      functions.add(function);
    }
    return function.call(arguments.keySet().stream().map(this::rewrite).toList());
  }

  /** Parameters are shared by position, so that expressions of one shape get one function. */
  private Expr overParameters(Expr expr, Map<Expr, Expr> arguments, Map<Expr, Expr> done) {
    Exprs pool = expr.pool();
    if (expr.isConstant()) {
      return expr;
    } else if (!isRange(expr)) {
      List<Object> position = List.of(arguments.size(), expr.kind());
      return arguments.computeIfAbsent(
          expr, key -> parameters.computeIfAbsent(position, fresh -> pool.variable(expr.kind())));
    }
    Expr result = done.get(expr);
    if (result == null) {
      List<Expr> operands = new ArrayList<>();
      expr.operands().forEach(operand -> operands.add(overParameters(operand, arguments, done)));
      result = pool.make(expr.nodeKind(), expr.kind(), operands);
      done.put(expr, result);
    }
    return result;
  }

  /** Writes the statements of a function, whose first parameter is {@code doubts}. */
  void define(PureFunction function, CEmitter out) {
    Expr range = function.result().operand(0);
    for (Expr part : Statements.parts(List.of(range))) {
      if (isRange(part)) {
        out.line("java_range r" + out.name(part) + " = " + spell(part, out) + ";");
      }
    }
    out.line("jfloat result = (jfloat) r" + out.name(range) + ".value;");
    out.open(
        "if (java_is_doubtful(r"
            + out.name(range)
            + ") && *(volatile GLOBAL jint *) doubts <= "
            + MOST_DOUBTS
            + ")");
    out.line("jint slot = ATOMIC_ADD_INT((GLOBAL jint *) doubts, 1);");
    out.open("if (slot < " + MOST_DOUBTS + ")");
    out.line("GLOBAL jlong *record = doubts + 1 + slot * " + recordLength() + ";");
    out.line("record[0] = " + functions.indexOf(function) + ";");
    out.line("record[1] = java_to_bits_float(result);");
    for (int i = 0; i < function.parameters().size(); i++) {
      Expr parameter = function.parameters().get(i);
      String name = out.name(parameter);
      out.line(
          "record["
              + (2 + i)
              + "] = "
              + (parameter.kind() == Kind.BOOL ? name : "java_to_bits_double(" + name + ")")
              + ";");
    }
    out.close();
    out.close();
    out.line("return result;");
  }

  private String spell(Expr part, CEmitter out) {
    List<String> operands = part.operands().stream().map(one -> asRange(one, out)).toList();
    Op op = part.op();
    if (op == null) {
      return single(part.operand(0), out) + " ? " + operands.get(1) + " : " + operands.get(2);
    }
    String name = loose(op).name().toLowerCase(Locale.ROOT);
    if (ON_RANGES.contains(op)) {
      return "java_range_" + name + "(" + String.join(", ", operands) + ")";
    }
    if (isRange(part.operand(0))) {
      String call = "java_" + name + "(" + operands.get(0);
      return "java_range_near("
          + call
          + ".low), "
          + call
          + ".value), "
          + call
          + ".high), "
          + operands.get(0)
          + ".unsure)";
    }
    List<String> values = part.operands().stream().map(one -> single(one, out)).toList();
    return "java_range_about(java_" + name + "(" + String.join(", ", values) + "))";
  }

  private String asRange(Expr operand, CEmitter out) {
    return isRange(operand)
        ? "r" + out.name(operand)
        : "java_range_single(" + single(operand, out) + ")";
  }

  private static String single(Expr leaf, CEmitter out) {
    return leaf.isConstant() ? COperators.literal(leaf.kind(), leaf.bits()) : out.name(leaf);
  }
}
