package dev.updraft.section;

/** Walks the runs of a set, joining those that meet across pieces and periods. */
final class RunWalker {
  private final IndexSet.RunConsumer consumer;
  private long start;
  private long end;

  private RunWalker(IndexSet.RunConsumer consumer) {
    this.consumer = consumer;
  }

  static void visit(IndexSet set, long from, long to, IndexSet.RunConsumer consumer) {
    RunWalker runs = new RunWalker(consumer);
    runs.walk(set, 0, from, to);
    runs.flush();
  }

  /** Visits {@code set} shifted by {@code base}, within a range of shifted indices. */
  private void walk(IndexSet set, long base, long from, long to) {
    PeriodicRange[] pieces = set.pieces();
    for (int i = set.pieceAt(from - base); i < pieces.length && base + pieces[i].lo() < to; i++) {
      PeriodicRange piece = pieces[i];
      long lo = Math.max(from, base + piece.lo());
      long hi = Math.min(to, base + piece.hi());
      IndexSet pattern = piece.pattern();
      if (pattern == null) {
        add(lo, hi);
        continue;
      }
      long period = piece.period();
      long at = lo - (lo - base) % period;
      if (pattern.isRange()) {
        for (long first = pattern.first(), last = pattern.end(); at < hi; at += period) {
          add(Math.max(lo, at + first), Math.min(hi, at + last));
        }
      } else {
        for (; at < hi; at += period) {
          walk(pattern, at, lo, hi);
        }
      }
    }
  }

  private void add(long from, long to) {
    if (from >= to) {
      return;
    }
    if (from != end) {
      flush();
      start = from;
    }
    end = to;
  }

  private void flush() {
    if (start < end) {
      consumer.accept(start, end);
    }
  }
}
