package dev.updraft.execution.live;

import dev.updraft.bind.Binding;
import dev.updraft.bind.Section;
import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.scope.Scope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * One entry of a loop that has been proved.
 *
 * @param data of each memory that is the program's or a table of lengths
 */
public record ProvedEntry(
    String site, Plan plan, Binding binding, EntryValues values, Scope scope, List<HostData> data) {

  private static final long TOO_MANY_BYTES = 1L << 48;

  public ProvedEntry {
    binding.defineParameters(plan, values);
  }

  /** What the entry does to each array, in the order of {@link #data}. */
  public List<ArrayUse> uses() {
    List<ArrayUse> uses = new ArrayList<>(data.size());
    for (HostData one : data) {
      Section section = binding.section(one.memory());
      uses.add(
          new ArrayUse(
              one.host(),
              one.memory().name(),
              section.copyIn(),
              section.mustWrite(),
              section.mayWrite(),
              section.guessed()));
    }
    return uses;
  }

  /**
   * Runs a launch. Throws {@link Refused} if it failed because another thread has closed an arena,
   * so that the original loop throws what the JVM does.
   */
  public <T> T whileOpen(Supplier<T> launch) {
    try {
      return launch.get();
    } catch (IllegalStateException | InternalError e) {
      for (HostData one : data) {
        HostData.OffHeap offHeap = one.offHeap();
        if (offHeap != null) {
          values.heap.requireOpen(one.memory(), offHeap.span());
        }
      }
      throw e;
    }
  }

  /**
   * The same entry with values that another thread may read. That thread must not use the scope.
   */
  public ProvedEntry detached() {
    return with(values.detached(), scope);
  }

  /** The same proof for an entry with the same values. */
  public ProvedEntry with(EntryValues same, Scope other) {
    return new ProvedEntry(site, plan, binding, same, other, data);
  }

  /** Whether the JVM would throw if another thread of the program accessed some of its data. */
  public boolean usesConfinedMemory() {
    for (HostData one : data) {
      if (one.isConfined()) {
        return true;
      }
    }
    return false;
  }

  public int trips() {
    return (int) values.applyAsLong(plan.root().count());
  }

  /** The index of a memory in {@link #data}. */
  public int indexOf(Memory memory) {
    int index = 0;
    while (!data.get(index).memory().root().equals(memory.root())
        || !data.get(index).memory().equals(memory)) {
      index++;
    }
    return index;
  }

  /** The number of elements of a temporary memory. */
  public long size(Memory memory) {
    long size = 1;
    for (Expr extent : memory.extents()) {
      size *= values.applyAsLong(extent);
    }
    return size;
  }

  /** The device memory that it needs beside its arrays. */
  public long scratchBytes() {
    return binding.variant().phases(plan).stream()
        .flatMap(phase -> Statements.written(phase.body()).stream())
        .filter(memory -> memory.storage() == Memory.Storage.SCRATCH)
        .distinct()
        .mapToLong(this::scratchBytes)
        .sum();
  }

  /**
   * The bytes of a scratch memory. Kernels index it with ints, so one with more elements counts as
   * larger than any device, and the entry is cut into chunks.
   */
  public long scratchBytes(Memory memory) {
    double size = 1;
    for (Expr extent : memory.extents()) {
      size *= (double) values.applyAsLong(extent);
    }
    return size > Integer.MAX_VALUE
        ? TOO_MANY_BYTES
        : Math.max(1, (long) size) * memory.element().bytes();
  }

  /** Merges the partial reductions of the groups in their order, and defines the loop's results. */
  public void finish(long[] sums) {
    List<Loop.Carried> carried = plan.root().carried();
    if (carried.isEmpty()) {
      return;
    }
    ReductionLoop reductions = plan.reductions();
    List<Expr> others = reductions.others();
    List<Expr> merged = reductions.merged();
    long[] total = Arrays.copyOf(sums, carried.size());
    ExprInterpreter merge = ExprInterpreter.ofDefinitions();
    for (int start = total.length; start < sums.length; start += total.length) {
      merge.clear();
      for (int i = 0; i < total.length; i++) {
        merge.define(carried.get(i).result(), total[i]);
        merge.define(others.get(i), sums[start + i]);
      }
      Arrays.setAll(total, i -> merge.applyAsLong(merged.get(i)));
    }
    for (int i = 0; i < total.length; i++) {
      values.define(carried.get(i).result(), total[i]);
    }
  }
}
