package dev.updraft.residency.launch;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sections that the config declares for the marked methods that one scope is inside of. */
public final class DeclaredRanges {
  private record Declared(Object array, List<IndexSet> dimensions, boolean in, boolean out) {
    /** The section in the indices of a launch, or null if it cannot be said in them. */
    @Nullable IndexSet within(HostArray shape) {
      if (dimensions.isEmpty()) {
        return shape.all();
      } else if (!shape.isRows()) {
        return dimensions.size() == 1 ? dimensions.get(0) : null;
      } else if (dimensions.size() > 2 || array instanceof Object[][]) {
        return null;
      }
      long pitch = shape.pitch();
      IndexSet row =
          dimensions.size() == 1 ? IndexSet.range(0, pitch) : dimensions.get(1).within(0, pitch);
      IndexSet[] all = {IndexSet.EMPTY};
      dimensions
          .get(0)
          .forEachRun(
              0,
              shape.rowCount(),
              (from, to) ->
                  all[0] = all[0].union(row.repeat(to - from, pitch).shift(from * pitch)));
      return all[0];
    }
  }

  private final List<Declared> declared = new ArrayList<>();

  /** Returns the mark to which {@link #dropFrom} goes back. */
  public int add(Object array, List<IndexSet> dimensions, boolean in, boolean out) {
    declared.add(new Declared(array, List.copyOf(dimensions), in, out));
    return declared.size() - 1;
  }

  public int mark() {
    return declared.size();
  }

  void dropFrom(int mark) {
    declared.subList(Math.min(mark, declared.size()), declared.size()).clear();
  }

  /** Cuts guessed sets down to what is declared. What analysis has inferred stays as it is. */
  ArrayUse narrow(ArrayUse use) {
    if (!use.guessed()) {
      return use;
    }
    IndexSet in = null;
    IndexSet out = null;
    for (Declared one : declared) {
      if (one.array() != use.array().owner()) {
        continue;
      }
      IndexSet section = one.within(use.array());
      if (section == null) {
        return use;
      }
      in = one.in() ? join(in, section) : in;
      out = one.out() ? join(out, section) : out;
    }
    return new ArrayUse(
        use.array(),
        use.name(),
        in == null ? use.copyIn() : use.copyIn().intersect(in),
        use.mustWrite(),
        out == null ? use.mayWrite() : use.mayWrite().intersect(out),
        true);
  }

  private static IndexSet join(@Nullable IndexSet set, IndexSet more) {
    return set == null ? more : set.union(more);
  }
}
