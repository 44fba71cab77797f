package dev.updraft.codegen;

import dev.updraft.codegen.operators.COperators;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.PureFunction;
import dev.updraft.ir.Refused;
import dev.updraft.schedule.ScheduleThresholds;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Writes steps in C. Every name is the agent's own, so no text of the program gets in. */
final class CEmitter {
  /** The type of the parameter {@code table}. */
  static final String TABLE = "GLOBAL const jlong *RESTRICT ";

  private static final int LONGEST_UNROLLED = 32;

  private final StringBuilder functions = new StringBuilder();
  private StringBuilder text = new StringBuilder();
  private Mentions ofBody = new Mentions(List.of());
  private int parts;
  private final Map<Expr, String> inTable = new HashMap<>();
  private final Map<Object, String> names = new HashMap<>();
  private final MathMode math;
  private final RoundedFunctions rounded;
  private final Set<PureFunction> partial;
  private final Set<Memory> masked;
  private int depth;

  CEmitter(MathMode math, Set<Memory> masked, RoundedFunctions rounded, Set<PureFunction> partial) {
    this.partial = partial;
    this.rounded = rounded;
    this.math = math;
    this.masked = masked;
  }

  /** Numbered in the order of first use, so that equal kernels have equal source. */
  String name(Expr expr) {
    String prefix = expr.isKnownAtEntry() ? "p" : "v";
    return names.computeIfAbsent(expr, key -> prefix + names.size());
  }

  String name(Memory memory) {
    return names.computeIfAbsent(memory, key -> "m" + names.size());
  }

  private String name(PureFunction function) {
    return names.computeIfAbsent(function, key -> "f" + names.size());
  }

  void line(String line) {
    text.append("  ".repeat(depth)).append(line).append('\n');
  }

  void open(String head) {
    line(head + " {");
    depth++;
  }

  void close() {
    depth--;
    line("}");
  }

  /** Defines a function, which the device's compiler is told not to inline. */
  void routine(Routine routine) {
    PureFunction function = routine.function();
    List<String> parameters = function.parameters().stream().map(this::declaration).toList();
    String head = COperators.type(function.result().kind()) + " " + name(function);
    beforeKernel(
        () -> {
          String doubts = mayDoubt(function) ? "GLOBAL jlong *doubts, " : "";
          open("OUTLINED " + head + "(" + doubts + String.join(", ", parameters) + ")");
          if (rounded.contains(function)) {
            rounded.define(function, this);
          } else {
            routine.variables().forEach(variable -> line(declaration(variable) + ";"));
            steps(routine.steps());
            String result = term(routine.result());
            line("return " + (mayDoubt(function) ? StrictFunctions.checked(result) : result) + ";");
          }
          close();
        });
  }

  /**
   * Writes the steps of a kernel whose threads do not wait for each other, in parts if they are
   * many.
   *
   * @param results the variables that the kernel reads afterwards
   */
  void body(List<Step> steps, List<Expr> results, ScheduleThresholds thresholds) {
    if (Outlining.weight(steps) <= thresholds.heaviestBody()) {
      steps(steps);
      return;
    }
    if (rounded.doubts() != null) {
      throw Refused.tooLarge("its kernel has no room to check the last bit of Math's functions");
    }
    ofBody = new Mentions(steps);
    results.forEach(ofBody::add);
    steps(Outlining.fit(steps, thresholds.heaviestPart()));
  }

  /** Declares a value that is read from the table. */
  void fromTable(Expr value, String read) {
    String line = declaration(value) + " = " + read + ";";
    inTable.put(value, line);
    line(line);
  }

  /** Whether a memory comes with the index at which its buffer starts. */
  static boolean hasOffset(Memory memory) {
    return memory.storage() == Memory.Storage.HOST || memory.storage() == Memory.Storage.LENGTHS;
  }

  private boolean mayDoubt(PureFunction function) {
    return rounded.contains(function) || partial.contains(function);
  }

  private void call(Step.Outlined outlined) {
    CPart part = new CPart(outlined.steps(), ofBody, masked, inTable, this);
    String name = "part" + parts++;
    beforeKernel(() -> part.define(name, this));
    line(part.call(name));
  }

  /** Writes a function, which comes after any that are written meanwhile. */
  private void beforeKernel(Runnable definition) {
    StringBuilder caller = text;
    int depthOfCaller = depth;
    text = new StringBuilder();
    depth = 0;
    definition.run();
    functions.append(text);
    text = caller;
    depth = depthOfCaller;
  }

  private String declaration(Expr value) {
    return COperators.type(value.kind()) + " " + name(value);
  }

  void steps(List<Step> steps) {
    steps.forEach(this::step);
  }

  @Override
  public String toString() {
    return functions.toString() + text;
  }

  private void step(Step step) {
    if (step instanceof Step.Assign assign) {
      line(name(assign.target()) + " = " + term(assign.value()) + ";");
    } else if (step instanceof Step.MemoryAccess access) {
      access(access);
    } else if (step instanceof Step.If branch) {
      String test = term(branch.condition());
      boolean fails = branch.steps().stream().anyMatch(Step.Fail.class::isInstance);
      open("if (" + (fails ? exit(test) : test) + ")");
      steps(branch.steps());
      close();
    } else if (step instanceof Step.For loop) {
      loop(loop);
    } else if (step instanceof Step.Fail fail) {
      line("*fault = " + fail.fault() + ";");
      line("goto done;");
    } else if (step instanceof Step.Poll poll) {
      poll(poll);
    } else if (step instanceof Step.Outlined part) {
      call(part);
    } else if (step instanceof Step.Barrier) {
      line("BARRIER();");
    } else if (step instanceof Step.Zero zero) {
      long size = zero.memory().extents().get(0).bits();
      line("for (jint at = 0; at < " + size + "; at++) " + name(zero.memory()) + "[at] = 0;");
    }
  }

  private void loop(Step.For loop) {
    String counter = name(loop.counter());
    Expr trips = loop.trips().node();
    if (trips.isConstant() && trips.bits() <= LONGEST_UNROLLED && isInnermost(loop.steps())) {
      line("#pragma unroll");
    }

    open(
        "IN_ORDER for ("
            + counter
            + " = 0; "
            + counter
            + " < "
            + term(loop.trips())
            + "; "
            + counter
            + "++)");
    steps(loop.steps());
    if (!loop.again().node().isTrue()) {
      line("if (" + exit("!" + term(loop.again())) + ") break;");
    }
    close();
  }

  /**
   * Hides the test of an early exit from NVIDIA's compilers. They derive trip counts from such
   * tests, and end a loop with {@code if (p + i < p) break} after one iteration.
   */
  private static String exit(String test) {
    return "leaves(" + test + ")";
  }

  private static boolean isInnermost(List<Step> steps) {
    return steps.stream()
        .allMatch(
            step ->
                step instanceof Step.If branch
                    ? isInnermost(branch.steps())
                    : !(step instanceof Step.For || step instanceof Step.Outlined));
  }

  private void poll(Step.Poll poll) {
    int last = Step.Poll.INTERVAL - 1;
    open("if ((" + name(poll.counter()) + " & " + last + ") == " + last + ")");
    line("if (*fault) goto done;");
    if (poll.fault() != 0) {
      open("if (--budget < 0)");
      step(new Step.Fail(poll.fault()));
      close();
    }
    close();
  }

  private void access(Step.MemoryAccess access) {
    Memory memory = access.memory();
    String name = name(memory);
    String index = access.affine() ? index(access.place().get(0)) : term(access.place().get(0));
    if (hasOffset(memory)) {
      index += " - " + name + "_offset";
    }
    String element = name + "[" + index + "]";
    String value = term(access.value());
    line(
        switch (access.mode()) {
          case LOAD -> value + " = " + element + ";";
          case STORE -> element + " = (" + COperators.type(memory.element()) + ") " + value + ";";
          case ADD -> "ATOMIC_ADD_" + memory.element() + "(&" + element + ", " + value + ");";
        });
    if (access.mode() != Access.Mode.LOAD && masked.contains(memory)) {
      line(name + "_mask[" + index + "] = 1;");
    }
  }

  /** C's own operators promise not to wrap, which lets the compiler step pointers instead. */
  private String index(Term term) {
    Op op = term.node().op();
    if (term.isLeaf() || (op != Op.ADD && op != Op.SUB && op != Op.MUL)) {
      return term(term);
    }
    String sign = op == Op.ADD ? " + " : op == Op.SUB ? " - " : " * ";
    return "(" + index(term.operand(0)) + sign + index(term.operand(1)) + ")";
  }

  private String term(Term term) {
    Expr node = term.node();
    if (term.isLeaf()) {
      return node.isConstant() ? COperators.literal(node.kind(), node.bits()) : name(node);
    }
    PureFunction function = node.function();
    if (function != null) {
      List<String> arguments = term.operands().stream().map(this::term).toList();
      String doubts =
          mayDoubt(function) ? name(Objects.requireNonNull(rounded.doubts())) + ", " : "";
      return name(function) + "(" + doubts + String.join(", ", arguments) + ")";
    }
    Op op = node.op();
    if (op == null) {
      return choice(term);
    }
    Optional<Term> radicand = floatRadicand(term);
    if (radicand.isPresent()) {
      return COperators.floatRoot(math, term(radicand.get()));
    }
    if (op == Op.DIV && math == MathMode.FAST) {
      Optional<Term> under = radicand(term.operand(1));
      if (under.isPresent()) {
        return "(" + term(term.operand(0)) + " * rsqrt(" + term(under.get()) + "))";
      }
    }
    String[] operands = term.operands().stream().map(this::term).toArray(String[]::new);
    return COperators.spell(op, node.operand(0).kind(), math, operands);
  }

  private String choice(Term term) {
    String test = term(term.operand(0));
    Term high = term.operand(1);
    Term low = term.operand(2);
    if (term.node().kind() == Kind.BOOL && low.node().isConstant()) {
      return "(" + (low.node().isTrue() ? "!" + test + " || " : test + " && ") + term(high) + ")";
    }
    if (term.node().kind() == Kind.BOOL && high.node().isConstant()) {
      return "(" + (high.node().isTrue() ? test + " || " : "!" + test + " && ") + term(low) + ")";
    }
    return "(" + test + " ? " + term(high) + " : " + term(low) + ")";
  }

  private static Optional<Term> radicand(Term term) {
    boolean isRoot = !term.isLeaf() && term.node().op() == Op.SQRT;
    return isRoot ? Optional.of(term.operand(0)) : floatRadicand(term);
  }

  /**
   * The {@code x} of {@code (float) Math.sqrt(x)} for a float. A double has over twice a float's
   * digits, so rounding its square root again gives the float's own.
   */
  private static Optional<Term> floatRadicand(Term term) {
    Term at = term;
    for (Op op : List.of(Op.TO_FLOAT, Op.SQRT, Op.TO_DOUBLE)) {
      if (at.isLeaf() || at.node().op() != op) {
        return Optional.empty();
      }
      at = at.operand(0);
    }
    return at.node().kind() == Kind.FLOAT ? Optional.of(at) : Optional.empty();
  }
}
