package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.ExprValues;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Nest;
import dev.updraft.ir.NodeKind;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The reads and the arithmetic by which one entry got its values, as a flat list that later entries
 * run through. A peeled iteration has thousands of expressions, which the interpreter would look up
 * and compute again for each layer. A run reads the heap anew, and computes only what has changed.
 *
 * <p>It holds no object of the program and never changes, so any thread may use it.
 */
public final class ValueTrace {
  /** What a step does. Its operands are the slots of earlier steps. */
  enum Action {
    CONSTANT,
    LOCAL,
    OPERATOR,
    /** It stands for its second operand, as long as its first has the traced value. */
    CHOICE,
    SAME,
    IS_INSTANCE,
    IS_EXACTLY,
    /** Any other reading of the heap, which is left to the {@link EntryHeap}. */
    READ
  }

  /** The value of a step that has to be as it was, or else the assumptions do not hold. */
  private final boolean[] isAssumed;

  private final Action[] actions;
  private final Expr[] exprs;
  private final @Nullable Class<?>[] types;

  /** The operands of a step lie between its element of {@code firstOperands} and the next. */
  private final int[] operands;

  private final int[] firstOperands;
  private final long[] numbers;
  private final ExprValues slots;
  private final Assumptions assumptions;

  /** The steps that an iteration runs if it can start from the run of the one before it. */
  private final int[] varying;

  private ValueTrace(TraceBuilder built, Assumptions assumptions, Nest iteration) {
    List<TraceBuilder.Step> steps = built.steps;
    varying = VaryingSteps.of(steps, iteration);
    this.assumptions = assumptions;
    slots = built.slots;
    isAssumed = new boolean[steps.size()];
    actions = new Action[steps.size()];
    exprs = new Expr[steps.size()];
    types = new Class<?>[steps.size()];
    numbers = new long[steps.size()];
    firstOperands = new int[steps.size() + 1];
    operands =
        steps.stream().flatMap(step -> step.operands().stream()).mapToInt(at -> at).toArray();
    for (int i = 0; i < steps.size(); i++) {
      TraceBuilder.Step step = steps.get(i);
      isAssumed[i] = built.assumed.get(i);
      actions[i] = step.action();
      exprs[i] = step.expr();
      types[i] =
          step.expr().nodeKind() instanceof NodeKind.Is is ? LoadedClass.of(is.type()) : null;
      numbers[i] = step.number();
      firstOperands[i + 1] = firstOperands[i] + step.operands().size();
    }
  }

  /**
   * Traces all that has been computed for an entry, unless some of the assumptions cannot be. They
   * must hold for it, and its locals must be unchanged.
   */
  public static @Nullable ValueTrace of(
      EntryValues values, Assumptions assumptions, Nest iteration) {
    TraceBuilder builder = new TraceBuilder(values, assumptions);
    return builder.isComplete() ? new ValueTrace(builder, assumptions, iteration) : null;
  }

  /** Whether it has served an entry, but has left much of the work to the interpreter. */
  public boolean isOutgrownBy(EntryValues values) {
    return values.interpreted() > actions.length / 4;
  }

  /**
   * New values for the entry that some others belong to, or null if the assumptions fail.
   *
   * @param before those of the iteration before, if no code of the program has run since
   */
  public @Nullable EntryValues run(EntryValues entry, @Nullable EntryValues before) {
    Run earlier = before == null ? null : before.traced;
    earlier = earlier != null && earlier.trace() == this && earlier.checksAll ? earlier : null;
    Run run = earlier == null ? new Run() : new Run(earlier);
    EntryValues values = entry.tracedBy(run);
    int count = earlier == null ? actions.length : varying.length;
    for (int i = 0; i < count; i++) {
      if (!run.agrees(earlier == null ? i : varying[i], values)) {
        return null;
      }
    }
    return run.checksAll || assumptions.holdFor(values) ? values : null;
  }

  /**
   * The values of one entry. Those behind a choice that went the other way stay unknown, and are
   * left to the interpreter.
   */
  final class Run {
    private final long[] current;
    private final @Nullable Object[] references;
    private final boolean[] isKnown;

    /** Whether every value that the assumptions are about is known. */
    private boolean checksAll = true;

    private Run() {
      current = numbers.clone();
      references = new Object[actions.length];
      isKnown = new boolean[actions.length];
    }

    private Run(Run earlier) {
      current = earlier.current.clone();
      references = earlier.references.clone();
      isKnown = earlier.isKnown.clone();
      for (int step : varying) {
        isKnown[step] = false;
      }
    }

    private ValueTrace trace() {
      return ValueTrace.this;
    }

    /** Runs a step, and says whether the assumptions may still hold. */
    private boolean agrees(int step, EntryValues values) {
      isKnown[step] = hasOperands(step) && compute(step, values);
      checksAll &= isKnown[step] || !isAssumed[step];
      return !(isAssumed[step] && isKnown[step] && changed(step));
    }

    /** Negative if the value is not known here. */
    int slotOf(Expr expr) {
      int found = slots.find(expr);
      int slot = found < 0 ? -1 : (int) slots.at(found);
      return slot >= 0 && isKnown[slot] ? slot : -1;
    }

    long number(int slot) {
      return current[slot];
    }

    @Nullable Object reference(int slot) {
      return references[slot];
    }

    private boolean changed(int slot) {
      return current[slot] != numbers[slot];
    }

    private boolean hasOperands(int step) {
      for (int at = firstOperands[step]; at < firstOperands[step + 1]; at++) {
        if (!isKnown[operands[at]]) {
          return false;
        }
      }
      return true;
    }

    private boolean compute(int step, EntryValues values) {
      int at = firstOperands[step];
      switch (actions[step]) {
        case CONSTANT -> {}
        case OPERATOR -> operate(step);
        case CHOICE -> {
          current[step] = current[operands[at + 1]];
          references[step] = references[operands[at + 1]];
          return !changed(operands[at]);
        }
        case SAME -> test(step, references[operands[at]] == references[operands[at + 1]]);
        case IS_INSTANCE ->
            test(step, Objects.requireNonNull(types[step]).isInstance(references[operands[at]]));
        case IS_EXACTLY -> {
          Object object = references[operands[at]];
          test(step, object != null && object.getClass() == types[step]);
        }
        case LOCAL, READ -> read(step, values);
      }
      return true;
    }

    private void test(int step, boolean holds) {
      current[step] = holds ? 1 : 0;
    }

    private void operate(int step) {
      int first = firstOperands[step];
      int count = firstOperands[step + 1] - first;
      boolean changes = false;
      for (int i = 0; i < count; i++) {
        changes |= changed(operands[first + i]);
      }
      if (changes) {
        long[] bits = new long[count];
        for (int i = 0; i < count; i++) {
          bits[i] = current[operands[first + i]];
        }
        current[step] = ExprInterpreter.operate(exprs[step], bits);
      } else {
        current[step] = numbers[step];
      }
    }

    private void read(int step, EntryValues values) {
      Expr expr = exprs[step];
      boolean isLocal = actions[step] == Action.LOCAL;
      if (expr.kind() == Kind.REF) {
        references[step] = isLocal ? values.reference(expr) : values.heap.currentReference(expr);
      } else {
        current[step] = isLocal ? values.applyAsLong(expr) : values.current(expr);
      }
    }
  }
}
