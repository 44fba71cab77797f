package dev.updraft.section;

import java.util.ArrayList;
import java.util.List;

/** Writes a set in the section syntax of the feedback and the log. */
final class SectionText {
  /** More parts than this tell a reader nothing. */
  private static final int MOST_PARTS = 8;

  /** A strided box: its first index, then the text that follows that, such as ":100:2]". */
  private record Box(long start, String shape) {
    private static final String POINT = ":1]";

    Box repeated(long distance, long count, long stride) {
      if (count == 1) {
        return new Box(start + distance, shape);
      }
      String inner = shape.equals(POINT) ? "" : "[0" + shape;
      return new Box(start + distance, ":" + count + ":" + stride + "]" + inner);
    }

    String text() {
      return "[" + start + shape;
    }
  }

  private SectionText() {}

  static String flat(IndexSet set, String name) {
    return set.isEmpty() ? name + "[0:0]" : join(name, texts(set));
  }

  static String rows(IndexSet set, String name, long[] pitches) {
    return set.isEmpty()
        ? name + "[0:0]".repeat(pitches.length + 1)
        : join(name, parts(set, pitches, 0));
  }

  private static List<String> parts(IndexSet set, long[] pitches, int level) {
    if (level == pitches.length) {
      return texts(set);
    }
    long pitch = pitches[level];
    List<String> parts = new ArrayList<>();
    // Every copy is described for the log, and most are of whole rows.
    if (set.isRange() && set.first() % pitch == 0 && set.end() % pitch == 0) {
      String band = "[" + set.first() / pitch + ":" + set.size() / pitch + "]";
      for (String part : parts(IndexSet.range(0, pitch), pitches, level + 1)) {
        parts.add(band + part);
      }
      return parts;
    }
    IndexSet rest = set;
    while (!rest.isEmpty() && parts.size() <= MOST_PARTS) {
      long top = rest.first() / pitch;
      IndexSet row = rest.within(top * pitch, (top + 1) * pitch);
      IndexSet below = rest.within((top + 1) * pitch, rest.end());
      long stride = below.isEmpty() ? 1 : below.first() / pitch - top;
      long count = equalRows(rest, row, pitch, stride);
      String band = "[" + top + ":" + count + (count > 1 && stride > 1 ? ":" + stride : "") + "]";
      parts(row.shift(-top * pitch), pitches, level + 1).forEach(part -> parts.add(band + part));
      rest = rest.within((top + (count - 1) * stride + 1) * pitch, rest.end());
    }
    return parts;
  }

  /** Counts the leading rows, {@code stride} apart, that have the columns of the first. */
  private static long equalRows(IndexSet set, IndexSet firstRow, long pitch, long stride) {
    long top = set.first() / pitch;
    long most = ((set.end() - 1) / pitch - top) / stride + 1;
    IndexSet regular = firstRow.repeat(most, stride * pitch);
    IndexSet odd = set.subtract(regular).union(regular.subtract(set));
    return odd.isEmpty() ? most : (odd.first() / pitch - top - 1) / stride + 1;
  }

  private static List<String> texts(IndexSet set) {
    return set.isRange()
        ? List.of("[" + set.first() + ":" + set.size() + "]")
        : boxes(set).stream().map(Box::text).toList();
  }

  private static List<Box> boxes(IndexSet set) {
    List<Box> boxes = new ArrayList<>();
    for (PeriodicRange piece : set.pieces()) {
      if (boxes.size() > MOST_PARTS) {
        break;
      }
      IndexSet pattern = piece.pattern();
      if (pattern == null) {
        boxes.add(new Box(piece.lo(), ":" + piece.size() + "]"));
        continue;
      }
      long period = piece.period();
      long start = piece.lo() + Math.floorMod(afterWidestGap(pattern, period) - piece.lo(), period);
      IndexSet unit = PeriodicRange.rotate(pattern, period, -start);
      long count = Math.floorDiv(piece.hi() - start - unit.end(), period) + 1;
      boxes.addAll(boxes(unrolled(piece, piece.lo(), start)));
      if (count > 0) {
        boxes(unit).forEach(box -> boxes.add(box.repeated(start, count, period)));
      }
      boxes.addAll(boxes(unrolled(piece, start + count * period, piece.hi())));
    }
    return boxes;
  }

  private static IndexSet unrolled(PeriodicRange piece, long from, long to) {
    return from < to ? new IndexSet(piece.unroll(from, to)) : IndexSet.EMPTY;
  }

  /** Where a reader would say that the pattern starts. */
  private static long afterWidestGap(IndexSet pattern, long period) {
    long start = 0;
    long widest = -1;
    long previous = pattern.end() - period;
    for (PeriodicRange piece : pattern.pieces()) {
      if (piece.lo() - previous > widest) {
        widest = piece.lo() - previous;
        start = piece.lo();
      }
      previous = piece.hi();
    }
    return start;
  }

  private static String join(String name, List<String> parts) {
    List<String> shown = parts.subList(0, Math.min(parts.size(), MOST_PARTS));
    return name + String.join("+" + name, shown) + (parts.size() > MOST_PARTS ? "+..." : "");
  }
}
