package dev.updraft.clauses;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A block of elements in symbols, such as {@code [1:n-2][0:m]}: one span for each subscript. */
record SymbolicSection(List<Span> spans) {
  private static final int WIDEST_HALO = 16;

  /** {@code count} indices that are {@code stride} apart. */
  record Run(Expr count, Expr stride) {}

  /** The indices that are {@code start} plus one offset from each run, the outermost run first. */
  record Span(Expr start, List<Run> runs) {
    String text() {
      StringBuilder text = new StringBuilder();
      for (Run run : runs) {
        text.append('[').append(text.length() == 1 ? start.toEntryText() : "0");
        text.append(':').append(run.count().toEntryText());
        text.append(run.stride().is(1) ? "" : ":" + run.stride().toEntryText()).append(']');
      }
      return runs.isEmpty() ? "[" + start.toEntryText() + ":1]" : text.toString();
    }
  }

  /**
   * A section that includes all that an access touches within some loops. A subscript that is not
   * affine in their counters, or too long to spell, gets its whole dimension.
   */
  static SymbolicSection of(Access access, List<Loop> loops, UnaryOperator<Expr> starts) {
    List<Span> spans = new ArrayList<>();
    for (int i = 0; i < access.subscripts().size(); i++) {
      Span whole = wholeSpan(access.memory().extents().get(i));
      spans.add(
          span(starts.apply(access.subscripts().get(i)), loops, starts)
              .filter(span -> !span.text().contains("..."))
              .orElse(whole));
    }
    return new SymbolicSection(spans);
  }

  static SymbolicSection whole(Memory memory) {
    return new SymbolicSection(memory.extents().stream().map(SymbolicSection::wholeSpan).toList());
  }

  private static Span wholeSpan(Expr extent) {
    return new Span(extent.like(0), List.of(new Run(extent, extent.like(1))));
  }

  /**
   * Just what an access touches in one run of some loops, if it is not guarded and each is entered.
   * The result may depend on the loops further out. It is empty if a subscript is not affine.
   */
  static Optional<SymbolicSection> exactly(Access access, List<Loop> loops) {
    List<Span> spans = new ArrayList<>();
    for (Expr subscript : access.subscripts()) {
      span(subscript, loops, UnaryOperator.identity()).ifPresent(spans::add);
    }
    return spans.size() == access.subscripts().size()
        ? Optional.of(new SymbolicSection(spans))
        : Optional.empty();
  }

  /** A section that includes two which differ by a few elements, as a stencil's do. */
  Optional<SymbolicSection> join(SymbolicSection other) {
    List<Span> joined = new ArrayList<>();
    for (int i = 0; i < spans.size(); i++) {
      Optional<Span> span = join(spans.get(i), other.spans.get(i));
      if (span.isEmpty()) {
        return Optional.empty();
      }
      joined.add(span.get());
    }
    return Optional.of(new SymbolicSection(joined));
  }

  private static Optional<Span> join(Span a, Span b) {
    if (a.equals(b) || a.runs().size() != b.runs().size()) {
      return Optional.of(a).filter(b::equals);
    }
    return IntStream.range(0, a.runs().size())
        .mapToObj(level -> join(a, b, level))
        .flatMap(Optional::stream)
        .findFirst();
  }

  /** Joins spans that differ only by a few steps of one run. */
  private static Optional<Span> join(Span a, Span b, int level) {
    Run own = a.runs().get(level);
    List<Run> runs = new ArrayList<>(b.runs());
    Run other = runs.set(level, own);
    Expr growth = Polynomial.difference(other.count(), own.count());
    if (!runs.equals(a.runs()) || !own.stride().equals(other.stride()) || !growth.isConstant()) {
      return Optional.empty();
    }
    Expr shift = Polynomial.difference(b.start(), a.start());
    if (!shift.is(0) && shift.isConstant() != simplified(own.stride()).isConstant()) {
      return Optional.empty();
    }
    for (long steps = -WIDEST_HALO; steps <= WIDEST_HALO; steps++) {
      if (Polynomial.difference(shift, own.stride().times(shift.like(steps))).is(0)) {
        long before = Math.min(0, steps);
        Expr count = own.count().plus(Math.max(0, steps + growth.bits()) - before);
        runs.set(level, new Run(simplified(count), own.stride()));
        return Optional.of(new Span(simplified(before < 0 ? b.start() : a.start()), runs));
      }
    }
    return Optional.empty();
  }

  private static Optional<Span> span(Expr subscript, List<Loop> loops, UnaryOperator<Expr> starts) {
    BitSet varying = loops.isEmpty() ? new BitSet() : loops.get(0).varying();
    Expr start = subscript;
    List<Run> runs = new ArrayList<>();
    for (Loop loop : loops) {
      Expr stride = Polynomial.stride(subscript, loop.counter());
      start = start.replace(loop.counter(), start.like(0));
      if (stride.is(0)) {
        continue;
      }
      if (loop.trips() == null || loop.count().usesAny(varying) || stride.usesAny(varying)) {
        return Optional.empty();
      }
      Expr count = simplified(starts.apply(ifEntered(loop.count())));
      if (stride.isConstant() && stride.bits() < 0) {
        start = start.plus(stride.times(count.plus(-1)));
        stride = stride.like(-stride.bits());
      }
      runs.add(new Run(count, stride));
    }
    runs.sort(Comparator.comparing(run -> run.stride().is(1)));
    for (int i = runs.size() - 1; i > 0; i--) {
      Run inner = runs.get(i);
      Run outer = runs.get(i - 1);
      if (Polynomial.difference(outer.stride(), inner.count().times(inner.stride())).is(0)) {
        runs.set(i - 1, new Run(outer.count().times(inner.count()), inner.stride()));
        runs.remove(i);
      } else if (outer.stride().is(1) && inner.stride().is(1)) {
        runs.set(
            i - 1, new Run(simplified(outer.count().plus(inner.count()).plus(-1)), inner.stride()));
        runs.remove(i);
      }
    }
    return start.usesAny(varying)
        ? Optional.empty()
        : Optional.of(new Span(simplified(start), runs));
  }

  /** A trip count without its case for a loop that is not entered. */
  private static Expr ifEntered(Expr trips) {
    if (trips.op() == Op.MAX && trips.operand(1).is(0)) {
      return trips.operand(0);
    }
    if (trips.isChoice() && (trips.operand(1).is(0) || trips.operand(2).is(0))) {
      return trips.operand(trips.operand(1).is(0) ? 2 : 1);
    }
    return trips;
  }

  private static Expr simplified(Expr value) {
    return Polynomial.difference(value, value.like(0));
  }
}
