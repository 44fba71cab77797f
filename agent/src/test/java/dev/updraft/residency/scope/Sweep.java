package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.backend.Grid;
import dev.updraft.ir.Element;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.launch.Workspace;
import dev.updraft.residency.stream.Command;
import dev.updraft.section.IndexSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A loop that exists on the JVM and as a kernel. Over a block of two arrays, each an {@code int[]}
 * or an {@code int[][]}, it computes {@code out = in * 5 + add}.
 *
 * @param masked it stores only where {@code in} is a multiple of 3
 * @param faultAt the iteration at which the kernel faults, or {@link #NEVER} or {@link #MIGHT}
 */
record Sweep(
    Block in, Block out, int rows, int columns, int stride, int add, boolean masked, int faultAt) {
  static final int NEVER = -1;
  static final int MIGHT = -2;

  /** A block's first element, and the distance of its rows. */
  record Block(Object array, String name, long start, long pitch) {
    HostArray host() {
      return array instanceof int[][] matrix
          ? HostArray.rows(matrix, matrix.clone(), pitch, Element.INT)
          : HostArray.flat(array);
    }

    int[] row(long index) {
      return array instanceof int[][] matrix ? matrix[(int) (index / pitch)] : (int[]) array;
    }

    int column(long index) {
      return (int) (array instanceof int[][] ? index % pitch : index);
    }
  }

  /** Over a range of flat arrays. */
  static Sweep of(int[] in, int[] out, int from, int to) {
    String name = in == out ? "a" : "out";
    return new Sweep(
        new Block(in, in == out ? name : "in", from, 1),
        new Block(out, name, from, 1),
        1,
        to - from,
        1,
        1,
        false,
        NEVER);
  }

  static Sweep of(int[] in, int[] out) {
    return of(in, out, 0, in.length);
  }

  /** Over all of two matrices. */
  static Sweep of(int[][] in, int[][] out) {
    int columns = in[0].length;
    return new Sweep(
        new Block(in, "m", 0, columns),
        new Block(out, in == out ? "m" : "out", 0, columns),
        in.length,
        columns,
        1,
        1,
        false,
        NEVER);
  }

  Sweep every(int step) {
    return new Sweep(in, out, rows, (columns + step - 1) / step, step, add, masked, faultAt);
  }

  Sweep withMask() {
    return new Sweep(in, out, rows, columns, stride, add, true, faultAt);
  }

  Sweep faultingAt(int iteration) {
    return new Sweep(in, out, rows, columns, stride, add, masked, iteration);
  }

  /** The same loop over other arrays. */
  Sweep over(Object from, Object to) {
    return new Sweep(
        new Block(from, in.name, in.start, in.pitch),
        new Block(to, out.name, out.start, out.pitch),
        rows,
        columns,
        stride,
        add,
        masked,
        faultAt);
  }

  List<ArrayUse> uses() {
    IndexSet written = indices(out);
    return List.of(
        new ArrayUse(in.host(), in.name, indices(in), IndexSet.EMPTY, IndexSet.EMPTY, false),
        new ArrayUse(
            out.host(),
            out.name,
            IndexSet.EMPTY,
            masked ? IndexSet.EMPTY : written,
            written,
            false));
  }

  /** Runs on the JVM, up to a fault. */
  void runPlainly() {
    for (int n = 0; n < rows * columns && n != faultAt; n++) {
      long from = index(in, n);
      long to = index(out, n);
      int value = in.row(from)[in.column(from)];
      if (!masked || Integer.remainderUnsigned(value, 3) == 0) {
        out.row(to)[out.column(to)] = value * 5 + add;
      }
    }
  }

  /** Whether no iteration touches what another writes. */
  boolean isIndependent() {
    Map<List<Object>, Integer> writers = new HashMap<>();
    for (int n = 0; n < rows * columns; n++) {
      if (writers.put(cell(out, n), n) != null) {
        return false;
      }
    }
    return IntStream.range(0, rows * columns)
        .allMatch(n -> writers.getOrDefault(cell(in, n), n) == n);
  }

  boolean queue(List<BufferView> at, Workspace workspace) {
    Device.Buffer fault = workspace.scratch(Integer.BYTES);
    if (faultAt != NEVER) {
      workspace.zero(fault, Integer.BYTES);
    }
    BufferView from = at.get(0);
    BufferView to = at.get(1);
    workspace.submit(
        new Command.Launch(
            TestDevice.kernel("sweep"),
            List.of(
                from.buffer(),
                in.start - from.offset(),
                in.pitch,
                to.buffer(),
                out.start - to.offset(),
                out.pitch,
                masked ? to.mask() : fault,
                fault,
                rows,
                columns,
                stride,
                add,
                masked ? 1 : 0,
                faultAt),
            Grid.line((rows * columns + 63) / 64, 64)));
    return faultAt == NEVER || workspace.read(fault, Integer.BYTES).getInt(0) == 0;
  }

  private IndexSet indices(Block block) {
    return IndexSet.range(block.start, block.start + 1)
        .repeat(columns, stride)
        .repeat(rows, block.pitch);
  }

  private long index(Block block, int n) {
    return block.start + n / columns * block.pitch + (long) (n % columns) * stride;
  }

  private List<Object> cell(Block block, int n) {
    long index = index(block, n);
    return List.of(block.row(index), block.column(index));
  }
}
