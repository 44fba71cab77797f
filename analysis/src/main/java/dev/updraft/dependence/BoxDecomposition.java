package dev.updraft.dependence;

import static dev.updraft.dependence.CoefficientRows.OVERFLOW;

import dev.updraft.dependence.StridedImage.Block;
import dev.updraft.dependence.StridedImage.Stride;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a polyhedron into boxes, on each of which a form's values are one strided block. It cuts
 * across the variable with the longest stride, so a triangle falls into its rows.
 */
final class BoxDecomposition {
  private static final StridedImage NOTHING = new StridedImage(List.of(), List.of(), true);

  /** This limit is enough for a triangle in the largest square that an array holds. */
  private static final int MOST_BOXES = 100_000;

  private final long[] form;
  private final List<Block> blocks = new ArrayList<>();
  private int budget = MOST_BOXES;

  private BoxDecomposition(long[] form) {
    this.form = form;
  }

  static StridedImage cover(Constraints start, long least, long most) {
    Constraints constraints = least > most ? null : ChangeOfVariables.of(start);
    if (constraints == null) {
      return NOTHING;
    }
    long[] form = constraints.form();
    if (!CoefficientRows.fits(form)) {
      return interval(least, most);
    }
    List<long[]> rows = new ArrayList<>(constraints.inequalities());
    rows.add(CoefficientRows.plus(form, -least));
    rows.add(CoefficientRows.plus(CoefficientRows.negate(form), most));
    Box box = new Box(constraints.width());
    if (!box.narrow(rows)) {
      return NOTHING;
    }
    List<long[]> couplings = box.undecided(constraints.inequalities());
    bound(box, constraints, couplings);
    if (!isSmall(box, form)) {
      return hull(constraints, least, most);
    }
    long[] inner = form.clone();
    List<Stride> repeats = takeOuterStrides(inner, box, couplings);
    BoxDecomposition dissection = new BoxDecomposition(inner);
    if (dissection.cut(box, couplings)) {
      return new StridedImage(dissection.blocks, repeats, !constraints.isRelaxed());
    }
    return new StridedImage(List.of(block(form, box)), List.of(), false);
  }

  /** Finds by elimination the bounds that no single row gives, as in a diamond. */
  private static void bound(Box box, Constraints constraints, List<long[]> couplings) {
    int width = constraints.width();
    for (int v = 0; v < width; v++) {
      if (box.span(v) == OVERFLOW && occurs(couplings, v)) {
        long[] variable = CoefficientRows.single(width, v, 1, 0);
        box.narrow(CoefficientRows.plus(variable, -Extrema.least(constraints, variable)));
        box.narrow(CoefficientRows.single(width, v, -1, Extrema.most(constraints, variable)));
      }
    }
  }

  private static boolean isSmall(Box box, long[] form) {
    long min = box.min(form);
    long max = box.max(form);
    return min > -(1L << 60) && max != OVERFLOW && max < 1L << 60;
  }

  private static StridedImage hull(Constraints constraints, long least, long most) {
    long max = Extrema.most(constraints, constraints.form());
    long min = Extrema.least(constraints, constraints.form());
    return interval(Math.max(least, min), max == OVERFLOW ? most : Math.min(most, max));
  }

  private static StridedImage interval(long least, long most) {
    if (least > most) {
      return NOTHING;
    }
    Block all = new Block(least, List.of(new Stride(most - least + 1, 1)));
    return new StridedImage(List.of(all), List.of(), false);
  }

  /**
   * Removes from the form the uncoupled variables whose strides exceed the range of all coupled
   * ones, as they only repeat the same blocks.
   */
  private static List<Stride> takeOuterStrides(long[] form, Box box, List<long[]> couplings) {
    long longest = 0;
    for (int v = 0; v < form.length - 1; v++) {
      longest = occurs(couplings, v) ? Math.max(longest, Math.abs(form[v])) : longest;
    }
    long[] outer = new long[form.length];
    for (int v = 0; v < form.length - 1; v++) {
      if (Math.abs(form[v]) > longest) {
        outer[v] = form[v];
        form[v] = 0;
      }
    }
    Block repeated = block(outer, box);
    form[form.length - 1] += repeated.first();
    return repeated.strides();
  }

  /** Adds the blocks of a box's points that satisfy the rows. Returns false on giving up. */
  private boolean cut(Box box, List<long[]> rows) {
    if (--budget < 0) {
      return false;
    }
    if (!box.narrow(rows)) {
      return true;
    }
    List<long[]> open = box.undecided(rows);
    if (open.isEmpty()) {
      blocks.add(block(form, box));
      return true;
    }
    int v = longestStride(box, open);
    if (v < 0) {
      return false;
    }
    int before = blocks.size();
    long last = lastOfFirstPart(box, open, v);
    if (!cut(box.with(v, box.low(v), last), open)) {
      return false;
    }
    // If the form does not use the variables that remain to be cut, all points give the same
    // values.
    return (form[v] == 0 && blocks.size() > before)
        || cut(box.with(v, last + 1, box.high(v)), open);
  }

  private int longestStride(Box box, List<long[]> rows) {
    int best = -1;
    for (int v = 0; v < form.length - 1; v++) {
      boolean longer = best < 0 || Math.abs(form[v]) > Math.abs(form[best]);
      if (longer && box.span(v) > 0 && occurs(rows, v)) {
        best = v;
      }
    }
    return best;
  }

  /** Cuts at the edge of a large part in which the variable is free, or else in the middle. */
  private static long lastOfFirstPart(Box box, List<long[]> rows, int v) {
    long from = box.low(v);
    long to = box.high(v);
    long middle = from + box.span(v) / 2;
    for (long[] row : rows) {
      long rest = row[v] == 0 ? OVERFLOW : box.minWithout(row, v);
      if (rest != OVERFLOW) {
        long bound = Math.floorDiv(rest, Math.abs(row[v]));
        from = row[v] > 0 ? Math.max(from, -bound) : from;
        to = row[v] < 0 ? Math.min(to, bound) : to;
      }
    }
    if (from > middle || to < middle) {
      return middle;
    }
    return from > box.low(v) ? from - 1 : to < box.high(v) ? to : middle;
  }

  private static Block block(long[] form, Box box) {
    List<Stride> strides = new ArrayList<>(2);
    for (int v = 0; v < form.length - 1; v++) {
      if (form[v] != 0 && box.span(v) > 0) {
        int at = 0;
        while (at < strides.size() && strides.get(at).step() < Math.abs(form[v])) {
          at++;
        }
        strides.add(at, new Stride(box.span(v) + 1, Math.abs(form[v])));
      }
    }
    return new Block(box.min(form), strides);
  }

  private static boolean occurs(List<long[]> rows, int variable) {
    for (long[] row : rows) {
      if (row[variable] != 0) {
        return true;
      }
    }
    return false;
  }
}
