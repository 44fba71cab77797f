package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.bind.AccessRelation.Piece;
import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A flat array in which each iteration of the root has a row that is longer or shorter than the one
 * before, as in a packed triangle:
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++)
 *   for (int j = 0; j <= i; j++) packed[i * (i + 1) / 2 + j] = f(i, j);
 * }</pre>
 *
 * Such a subscript is not affine. But if the starts of the rows, computed as the kernel will, have
 * a constant second difference, and each access stays within its row, then the array is just like
 * one whose rows are padded to one length. Dependences are tested in that one, and its sections are
 * packed again.
 */
final class PackedRows {
  /** No Java array holds a triangle with more rows. */
  private static final int MOST_ROWS = 1 << 16;

  private final long firstRow;

  /** The index of the first element of each row. */
  private final long[] starts;

  private final long pitch;

  private PackedRows(long firstRow, long[] starts, long pitch) {
    this.firstRow = firstRow;
    this.starts = starts;
    this.pitch = pitch;
  }

  /**
   * Tries to understand all accesses to a flat array in this way.
   *
   * @param domains the iterations in which each access runs
   * @param padded gets the accesses with their subscripts in the padded array, if this succeeds
   */
  static Optional<PackedRows> of(
      List<AccessRelation> accesses,
      Function<AccessRelation, List<IterationDomain>> domains,
      PiecewiseAffine affine,
      List<AccessRelation> padded) {
    Counter root = accesses.get(0).loops().get(0);
    Expr start = rowStart(accesses.get(0));
    BitSet others = new BitSet();
    start.addVariablesTo(others);
    if (others.cardinality() != 1 || !start.uses(root.variable()) || dependsOnRounding(start)) {
      return Optional.empty();
    }
    List<List<AffinePiece>> columns = new ArrayList<>();
    for (AccessRelation access : accesses) {
      Expr column = Polynomial.difference(access.access().subscripts().get(0), start);
      columns.add(restricted(affine.of(column), domains.apply(access)));
    }
    List<AffinePiece> all = columns.stream().flatMap(List::stream).toList();
    Optional<PackedRows> rows = fit(start, root, all, affine, accesses.get(0).access().memory());
    if (rows.isPresent()) {
      Linear shift =
          root.form()
              .minus(rows.get().firstRow)
              .times(rows.get().pitch)
              .minus(range(all, AffinePiece::value).low());
      for (int i = 0; i < accesses.size(); i++) {
        AccessRelation old = accesses.get(i);
        List<Piece> pieces =
            columns.get(i).stream()
                .map(one -> new Piece(one.domain(), List.of(one.value().plus(shift))))
                .toList();
        padded.add(new AccessRelation(old.access(), old.position(), old.loops(), pieces));
      }
    }
    return rows;
  }

  /** The elements of the padded array. */
  long length() {
    return starts.length * pitch;
  }

  /** Turns indices of the padded array into those of the real one. */
  IndexSet pack(IndexSet padded) {
    return pack(padded, 0, starts.length);
  }

  private IndexSet pack(IndexSet padded, int from, int end) {
    IndexSet part = padded.within(from * pitch, end * pitch);
    if (end - from == 1 || part.isEmpty()) {
      return part.shift(starts[from] - from * pitch);
    }
    int middle = (from + end) >>> 1;
    return pack(part, from, middle).union(pack(part, middle, end));
  }

  /** A device may round otherwise than the host. */
  private static boolean dependsOnRounding(Expr value) {
    return Statements.parts(List.of(value)).stream()
        .anyMatch(part -> part.kind().isFloating() && !part.isKnownAtEntry());
  }

  /** The subscript in the first iteration of the inner loops. */
  private static Expr rowStart(AccessRelation access) {
    Substitution first = new Substitution();
    access.loops().stream()
        .skip(1)
        .forEach(inner -> first.put(inner.variable(), inner.variable().like(0)));
    return first.apply(access.access().subscripts().get(0));
  }

  private static List<AffinePiece> restricted(
      List<AffinePiece> pieces, List<IterationDomain> domains) {
    List<AffinePiece> parts = new ArrayList<>();
    for (AffinePiece piece : pieces) {
      for (IterationDomain domain : domains) {
        parts.add(new AffinePiece(domain.and(piece.domain()), piece.value()));
      }
    }
    parts.removeIf(part -> part.domain().points().isEmpty());
    return parts;
  }

  private static Optional<PackedRows> fit(
      Expr start, Counter root, List<AffinePiece> columns, PiecewiseAffine affine, Memory array) {
    Interval rows = range(columns, piece -> root.form());
    Interval width = range(columns, AffinePiece::value);
    if (!Interval.INT.contains(rows)
        || !Interval.INT.contains(width)
        || rows.high() - rows.low() >= MOST_ROWS) {
      return Optional.empty();
    }
    int count = (int) (rows.high() - rows.low() + 1);
    long[] starts = tabulate(start, root.variable(), rows.low(), Math.max(count, 3), affine);
    if (starts.length == 0) {
      return Optional.empty();
    }
    long growth = secondDifference(starts, 2);
    Linear room = root.form().minus(rows.low()).times(growth).plus(starts[1] - starts[0]);
    Interval overhang = range(columns, piece -> piece.value().minus(width.low()).minus(room));
    // Rows follow each other, so the last row's accesses are the farthest.
    Polyhedron inLast = Polyhedron.ALL.zero(root.form().minus(rows.high()));
    List<AffinePiece> last = restricted(columns, List.of(new IterationDomain(inLast, true)));
    long length = affine.valueAtEntry(array.extents().get(0));
    if (overhang.high() >= 0
        || Math.min(starts[1] - starts[0], starts[1] - starts[0] + growth * (count - 1)) < 0
        || starts[0] + width.low() < 0
        || range(last, AffinePiece::value).high() >= length - starts[count - 1]) {
      return Optional.empty();
    }
    long[] firsts = Arrays.stream(starts, 0, count).map(at -> at + width.low()).toArray();
    return Optional.of(new PackedRows(rows.low(), firsts, width.high() - width.low() + 1));
  }

  private static long secondDifference(long[] values, int last) {
    return values[last] - 2 * values[last - 1] + values[last - 2];
  }

  /** The values in some iterations, or none if their second difference changes. */
  private static long[] tabulate(
      Expr value, Expr counter, long first, int count, PiecewiseAffine affine) {
    ExprInterpreter interpreter =
        new ExprInterpreter() {
          @Override
          protected long input(Expr known) {
            return affine.valueAtEntry(known);
          }
        };
    long[] values = new long[count];
    for (int i = 0; i < count; i++) {
      interpreter.clear();
      interpreter.define(counter, first + i);
      values[i] = interpreter.applyAsLong(value);
      if (i > 2 && secondDifference(values, i) != secondDifference(values, 2)) {
        return new long[0];
      }
    }
    return values;
  }

  /** Bounds a form over some pieces. There is no bound if there is no piece. */
  private static Interval range(List<AffinePiece> pieces, Function<AffinePiece, Linear> form) {
    return pieces.stream()
        .map(
            piece ->
                new Interval(
                    piece.domain().points().min(form.apply(piece)).orElse(Long.MIN_VALUE),
                    piece.domain().points().max(form.apply(piece)).orElse(Long.MAX_VALUE)))
        .reduce(Interval::hull)
        .orElse(Interval.LONG);
  }
}
