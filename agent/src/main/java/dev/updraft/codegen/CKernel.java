package dev.updraft.codegen;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.bind.Variant;
import dev.updraft.codegen.operators.COperators;
import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Promises;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.ScheduleThresholds;
import dev.updraft.schedule.WorkGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The source of one kernel. Its parameters are, in order: the status buffer; the extent of each
 * axis; for each of {@link #memories}, the buffer, then the offset unless it is scratch, then the
 * mask if it has one; {@link #arguments}; and a buffer of longs, if there is a {@link #table}.
 *
 * <p>The status buffer holds longs: the number of a fault, and then the sums of each group.
 */
public final class CKernel {
  public static final String ENTRY = "updraft_loop";

  /** OpenCL promises room for 128 parameters, and a back end may add a few. */
  static final int MOST_PARAMETERS = 120;

  private final Kernel kernel;
  private final Variant variant;
  private final MathMode math;
  private final Lowering lowering;
  private final CEmitter out;
  private final ScheduleThresholds thresholds;
  private final RoundedFunctions rounded = new RoundedFunctions();
  private final List<String> parameters;

  /** The number of values known at entry that are parameters of their own. */
  private int direct;

  /**
   * Throws {@link Refused} if the kernel has too many arrays. {@code faults} gets the kernel's
   * faults, each at its number minus 1.
   */
  public CKernel(
      Kernel scheduled,
      Variant variant,
      ReductionLoop reductions,
      MathMode allowed,
      ScheduleThresholds thresholds,
      List<Refusal> faults) {
    this.thresholds = thresholds;
    StrictFunctions strict = new StrictFunctions();
    Kernel defined = strict.apply(scheduled);
    this.kernel = allowed == MathMode.EXACT ? rounded.apply(defined) : defined;
    if (!strict.partial().isEmpty()) {
      rounded.reserveDoubts(kernel);
    }
    this.variant = variant;
    // Contraction is switched for a whole kernel, and would change the bits of StrictMath.
    this.math = allowed == MathMode.FAST && strict.isUsed() ? MathMode.SPEC : allowed;
    this.lowering = new Lowering(kernel, variant, faults);
    this.out = new CEmitter(math, variant.masked(), rounded, strict.partial());
    List<Expr> results = kernel.sums().stream().map(Loop.Carried::result).toList();
    List<Step> start =
        lowering.assignments(results, kernel.sums().stream().map(Loop.Carried::first).toList());
    List<Step> merge =
        results.isEmpty() ? List.of() : lowering.assignments(results, reductions.merged());
    lowering.routines().forEach(out::routine);
    WorkGroup group = kernel.group();
    String head = group == null ? "KERNEL" : "KERNEL GROUPS_OF(" + WorkGroup.SIZE + ")";
    parameters = declareParameters();
    out.open(head + " void " + signature(parameters));
    declarations();
    out.steps(start);
    points();
    if (!results.isEmpty()) {
      reduceInGroup(results, reductions.others(), merge);
    }
    out.close();
  }

  public Kernel kernel() {
    return kernel;
  }

  public List<Memory> memories() {
    return Stream.concat(lowering.memories().stream(), Stream.ofNullable(rounded.doubts()))
        .filter(memory -> !isDeclared(memory))
        .toList();
  }

  public RoundedFunctions rounded() {
    return rounded;
  }

  public List<Expr> arguments() {
    return lowering.arguments().subList(0, direct);
  }

  /** The values known at entry that the parameters have no room for, as their bits. */
  public List<Expr> table() {
    List<Expr> all = lowering.arguments();
    return all.subList(direct, all.size());
  }

  /** The source without the macros and functions that {@link #source} puts before it. */
  public String text() {
    return out.toString();
  }

  public String source(DeviceInfo.Dialect dialect) {
    return COperators.prelude(dialect, math, text()) + text();
  }

  /** The declarations of its parameters. */
  List<String> parameters() {
    return parameters;
  }

  static String signature(List<String> parameters) {
    return ENTRY + "(\n    " + String.join(",\n    ", parameters) + ")";
  }

  private static boolean isDeclared(Memory memory) {
    return memory.storage() == Memory.Storage.PRIVATE || memory.storage() == Memory.Storage.GROUP;
  }

  private List<String> declareParameters() {
    List<String> parameters = new ArrayList<>(List.of("GLOBAL jlong *status"));
    for (int i = 0; i < kernel.axes().size(); i++) {
      parameters.add("jint extent" + i);
    }
    Set<Memory> written = Statements.written(kernel.body());
    for (Memory memory : memories()) {
      String name = out.name(memory);
      String type =
          (written.contains(memory) || memory.equals(rounded.doubts()) ? "" : "const ")
              + COperators.type(memory.element());
      // Compilers move accesses through a restricted pointer across a barrier.
      boolean isShared = kernel.group() != null && written.contains(memory);
      parameters.add("GLOBAL " + type + (isShared ? " *" : " *RESTRICT ") + name);
      if (memory.storage() != Memory.Storage.SCRATCH) {
        parameters.add("jlong " + name + "_offset");
      }
      if (variant.masked().contains(memory)) {
        parameters.add("GLOBAL jbyte *RESTRICT " + name + "_mask");
      }
    }
    int room = MOST_PARAMETERS - parameters.size();
    if (room < 1) {
      throw Refused.tooLarge(
          "its arrays would need over " + MOST_PARAMETERS + " parameters of a kernel");
    }
    int count = lowering.arguments().size();
    direct = count <= room ? count : room - 1;
    arguments().forEach(value -> parameters.add(declaration(value)));
    if (direct < count) {
      parameters.add(CEmitter.TABLE + "table");
    }
    return parameters;
  }

  private String declaration(Expr value) {
    return COperators.type(value.kind()) + " " + out.name(value);
  }

  private void declarations() {
    List<Expr> table = table();
    for (int i = 0; i < table.size(); i++) {
      Kind kind = table.get(i).kind();
      Kind integer = kind.slots() == 1 ? Kind.INT : Kind.LONG;
      String bits = "(" + COperators.type(integer) + ") table[" + i + "]";
      String value = kind.isFloating() ? COperators.spell(Op.FROM_BITS, integer, math, bits) : bits;
      out.fromTable(table.get(i), value);
    }
    for (int i = 0; i < kernel.sums().size(); i++) {
      String type = COperators.type(kernel.sums().get(i).result().kind());
      out.line("SHARED " + type + " sums" + i + "[" + Promises.Group.MOST_THREADS + "];");
    }
    if (variant.mayFault()) {
      out.line("volatile GLOBAL jint *fault = (volatile GLOBAL jint *) status;");
    }
    if (variant.mayNotEnd()) {
      out.line("jint budget;");
    }
    for (Memory memory : lowering.memories()) {
      if (isDeclared(memory)) {
        long size = Math.max(1, memory.extents().get(0).bits());
        String space = memory.storage() == Memory.Storage.GROUP ? "SHARED " : "";
        out.line(
            space + COperators.type(memory.element()) + " " + out.name(memory) + "[" + size + "];");
      }
    }
    lowering.variables().forEach(variable -> out.line(declaration(variable) + " = 0;"));
  }

  /** Each thread strides over the points, so any grid covers them all. */
  private void points() {
    List<Loop> axes = kernel.axes();
    if (variant.mayFault()) {
      // If an earlier kernel faulted, it did not store the values that this one's proofs rest on.
      out.line("if (status[0] != 0) goto done;");
    }
    if (axes.size() > 2) {
      outerAxes(axes);
    }
    WorkGroup group = kernel.group();
    String rows = times(kernel.tile().rows());
    String columns = times(kernel.tile().columns());
    if (axes.size() > 1) {
      String row = group == null ? "((juint) GROUP_Y * HEIGHT + LOCAL_Y)" : "(juint) GROUP_Y";
      axis(1, "y", row + rows, "(juint) GROUPS_Y" + (group == null ? " * HEIGHT" : "") + rows);
    }
    if (kernel.inBlocks()) {
      out.line("jint end = (jint) ((jlong) extent0 * (GROUP_X + 1) / GROUPS_X);");
      out.open(
          "IN_ORDER for (jint x = (jint) ((jlong) extent0 * GROUP_X / GROUPS_X); x < end; x++)");
      out.line(out.name(axes.get(0).counter()) + " = x;");
    } else if (group == null) {
      String width = " * WIDTH" + columns;
      axis(0, "x", "(juint) GROUP_X" + width + " + LOCAL_X", "(juint) GROUPS_X" + width);
    } else {
      axis(0, "x", "(juint) GROUP_X" + columns, "(juint) GROUPS_X" + columns);
      out.line(out.name(group.member()) + " = LOCAL_X;");
    }
    if (variant.mayNotEnd()) {
      out.line("budget = " + Step.Poll.BUDGET / Step.Poll.INTERVAL + ";");
    }
    if (group == null) {
      out.body(
          lowering.body(), kernel.sums().stream().map(Loop.Carried::result).toList(), thresholds);
    } else {
      out.steps(lowering.body());
    }
    for (int i = 0; i < Math.min(axes.size(), 3); i++) {
      out.close();
    }
    if (variant.mayFault()) {
      out.line("done:;");
    }
  }

  /** The axes after the first two share the grid's third dimension. */
  private void outerAxes(List<Loop> axes) {
    StringBuilder count = new StringBuilder(axes.size() == 3 ? "extent2" : "(juint) extent2");
    for (int i = 3; i < axes.size(); i++) {
      count.append(" * extent").append(i);
    }
    out.open("for (juint z = GROUP_Z; z < " + count + "; z += GROUPS_Z)");
    StringBuilder rest = new StringBuilder("z");
    for (int i = 2; i < axes.size(); i++) {
      String value = i == axes.size() - 1 ? rest.toString() : rest + " % extent" + i;
      out.line(out.name(axes.get(i).counter()) + " = " + value + ";");
      rest.append(" / extent").append(i);
    }
  }

  private static String times(int factor) {
    return factor == 1 ? "" : " * " + factor;
  }

  private void axis(int index, String name, String first, String step) {
    String test = name + " < (juint) extent" + index;
    out.open(
        "for (juint " + name + " = " + first + "; " + test + "; " + name + " += " + step + ")");
    out.line(out.name(kernel.axes().get(index).counter()) + " = " + name + ";");
  }

  /**
   * Merges the threads' sums pairwise, in an order that depends on the grid alone. The size of a
   * group must be a power of two, and at most {@link Promises.Group#MOST_THREADS}.
   */
  private void reduceInGroup(List<Expr> results, List<Expr> others, List<Step> merge) {
    out.line("jint lane = LOCAL_Y * WIDTH + LOCAL_X;");
    out.open("for (jint reach = WIDTH * HEIGHT / 2; reach > 0; reach /= 2)");
    out.open("if (lane >= reach && lane < 2 * reach)");
    for (int i = 0; i < results.size(); i++) {
      out.line("sums" + i + "[lane] = " + out.name(results.get(i)) + ";");
    }
    out.close();
    out.line("BARRIER();");
    out.open("if (lane < reach)");
    for (int i = 0; i < results.size(); i++) {
      out.line(out.name(others.get(i)) + " = sums" + i + "[lane + reach];");
    }
    out.steps(merge);
    out.close();
    out.close();
    out.open("if (lane == 0)");
    out.line("jint group = (GROUP_Z * GROUPS_Y + GROUP_Y) * GROUPS_X + GROUP_X;");
    for (int i = 0; i < results.size(); i++) {
      Expr result = results.get(i);
      String bits = out.name(result);
      if (result.kind().isFloating()) {
        bits = COperators.spell(Op.TO_BITS, result.kind(), math, bits);
      }
      out.line("status[" + (1 + i) + " + group * " + results.size() + "] = " + bits + ";");
    }
    out.close();
  }
}
