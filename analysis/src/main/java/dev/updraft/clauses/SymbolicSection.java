package dev.updraft.clauses;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The elements of one access as a block in symbols: a span for each of its subscripts. */
record SymbolicSection(List<Span> spans) {
  private static final int WIDEST_HALO = 16;

  /** So many steps of one size. */
  record Run(Expr count, Expr stride) {}

  /** From a start, the runs of the loops that move the subscript, the outermost first. */
  record Span(Expr start, List<Run> runs) {
    String text() {
      StringBuilder text = new StringBuilder();
      for (Run run : runs) {
        text.append('[').append(text.length() == 1 ? start : "0");
        text.append(':').append(run.count());
        text.append(run.stride().is(1) ? "" : ":" + run.stride()).append(']');
      }
      return runs.isEmpty() ? "[" + start + ":1]" : text.toString();
    }
  }

  static SymbolicSection of(Access access, List<Loop> loops, UnaryOperator<Expr> starts) {
    List<Span> spans = new ArrayList<>();
    for (int i = 0; i < access.subscripts().size(); i++) {
      Expr extent = access.memory().extents().get(i);
      Span whole = new Span(extent.like(0), List.of(new Run(extent, extent.like(1))));
      spans.add(span(starts.apply(access.subscripts().get(i)), loops, starts).orElse(whole));
    }
    return new SymbolicSection(spans);
  }

  String text() {
    return spans.stream().map(Span::text).collect(Collectors.joining());
  }

  /** One shape for two that differ by a few elements, as those of a stencil do. */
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
    Expr start = subscript;
    List<Run> runs = new ArrayList<>();
    for (Loop loop : loops) {
      Expr stride = Polynomial.stride(subscript, loop.counter());
      start = start.replace(loop.counter(), start.like(0));
      if (stride.is(0)) {
        continue;
      }
      if (loop.trips() == null || !loop.count().isKnownAtEntry() || !stride.isKnownAtEntry()) {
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
    return start.isKnownAtEntry()
        ? Optional.of(new Span(simplified(start), runs))
        : Optional.empty();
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
