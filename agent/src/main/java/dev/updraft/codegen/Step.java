package dev.updraft.codegen;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import java.util.List;

/** A statement that both C and bytecode can express directly. */
public sealed interface Step {
  /** Sets the variable that stands for an expression. */
  record Assign(Expr target, Term value) implements Step {}

  /**
   * An access to one element.
   *
   * @param place one flat index, or a row's number and a column
   * @param value what is stored or added, or the variable that is loaded
   * @param affine the sums and products that make up the place do not wrap around
   * @param fault 0 if the place is in range. Else this is a load from a Java array, and the fault
   *     is reported if the JVM's own check fails
   */
  record MemoryAccess(
      Access.Mode mode, Memory memory, List<Term> place, Term value, boolean affine, int fault)
      implements Step {}

  /** Zeroes a private memory. */
  record Zero(Memory memory) implements Step {}

  /** Waits for the other threads of the group. */
  record Barrier() implements Step {}

  /** An {@code if} without an {@code else}. */
  record If(Term condition, List<Step> steps) implements Step {}

  /** Counts from 0 up to the trips, and ends early after an iteration that is not to go on. */
  record For(Expr counter, Term trips, List<Step> steps, Term again) implements Step {}

  /** Steps that run in a function of their own. They include no barrier. */
  record Outlined(List<Step> steps) implements Step {}

  /** Reports a fault by its number, which is at least 1, and ends the thread's work. */
  record Fail(int fault) implements Step {}

  /**
   * Every {@link #INTERVAL} iterations, ends the thread's work if another has reported a fault.
   *
   * @param fault if not 0, reported when the iteration has used up its budget
   */
  record Poll(Expr counter, int fault) implements Step {
    /** The iterations between two polls, which is a power of two. */
    public static final int INTERVAL = 256;

    /** The iterations of unbounded loops that one iteration of the root may run. */
    public static final int BUDGET = 1 << 22;
  }
}
