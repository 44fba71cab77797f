package dev.updraft.execution.verify;

import dev.updraft.ir.Element;
import dev.updraft.ir.Kind;
import dev.updraft.residency.HostArray;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** An element or a variable, and its values after two runs of a loop. */
record Difference(String name, Kind kind, long expected, long actual) {
  /** The first element of a section in which two arrays of one shape differ. */
  static Optional<Difference> between(
      String name, HostArray expected, HostArray actual, IndexSet section, Tolerance tolerance) {
    Element element = expected.element();
    Kind kind = element.kind();
    double scale = tolerance == Tolerance.NONE ? 0 : largest(expected, section);
    List<Difference> found = new ArrayList<>();
    ElementBits.forEachRun(
        expected,
        section,
        (r, from, to) -> {
          Object one = Objects.requireNonNull(expected.row(r));
          Object other = Objects.requireNonNull(actual.row(r));
          for (int i = from; i < to && found.isEmpty(); i++) {
            long x = ElementBits.get(one, element, i);
            long y = ElementBits.get(other, element, i);
            if (!tolerance.allows(kind, x, y, scale)) {
              found.add(
                  new Difference(expected.describe(name, r * expected.pitch() + i), kind, x, y));
            }
          }
        });
    return found.stream().findFirst();
  }

  /** The largest difference within a section, as a share of its largest expected value. */
  static double error(HostArray expected, HostArray actual, IndexSet section) {
    Element element = expected.element();
    double scale = largest(expected, section);
    double[] error = {0};
    ElementBits.forEachRun(
        expected,
        section,
        (r, from, to) -> {
          Object one = Objects.requireNonNull(expected.row(r));
          Object other = Objects.requireNonNull(actual.row(r));
          for (int i = from; i < to; i++) {
            long x = ElementBits.get(one, element, i);
            long y = ElementBits.get(other, element, i);
            error[0] = Math.max(error[0], Tolerance.error(element.kind(), x, y, scale));
          }
        });
    return error[0];
  }

  String describe() {
    return name
        + " is "
        + Tolerance.text(kind, expected)
        + " on the JVM and "
        + Tolerance.text(kind, actual)
        + " when offloaded";
  }

  private static double largest(HostArray array, IndexSet section) {
    double[] largest = {0};
    ElementBits.forEachRun(
        array,
        section,
        (r, from, to) -> {
          Object row = Objects.requireNonNull(array.row(r));
          for (int i = from; i < to; i++) {
            long bits = ElementBits.get(row, array.element(), i);
            largest[0] = Math.max(largest[0], Tolerance.magnitude(array.element().kind(), bits));
          }
        });
    return largest[0];
  }
}
