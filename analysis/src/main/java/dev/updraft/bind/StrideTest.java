package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.bind.AccessRelation.Piece;
import dev.updraft.dependence.Linear;
import dev.updraft.ir.Memory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Proves for all accesses to a memory at once that a loop carries no dependence among them. This
 * takes time in proportion to the accesses, where testing them in pairs takes their square.
 *
 * <p>In {@code rhs[m + 5 * i + 325 * j]}, the loop over {@code i} has the stride 5. The terms with
 * shorter strides stay within 5 elements, and all iterations together stay within 325, of which the
 * terms with longer strides are multiples. So each iteration has elements of its own.
 */
final class StrideTest {
  private StrideTest() {}

  /**
   * The accesses that must still be tested in pairs.
   *
   * @param same the loops in which both iterations agree
   * @param exempt the memories that are private in the loop
   */
  static List<AccessRelation> undecided(
      List<AccessRelation> nodes,
      Counter loop,
      List<Counter> same,
      Set<Memory> exempt,
      SymbolicVariables symbols) {
    Map<Memory, List<AccessRelation>> byMemory = new HashMap<>();
    for (AccessRelation node : nodes) {
      byMemory.computeIfAbsent(node.access().memory(), key -> new ArrayList<>()).add(node);
    }
    byMemory.keySet().removeAll(exempt);
    byMemory
        .values()
        .removeIf(
            own ->
                own.stream().allMatch(node -> node.access().isLoad())
                    || separates(own, loop, same, symbols));
    return nodes.stream().filter(node -> byMemory.containsKey(node.access().memory())).toList();
  }

  private static boolean separates(
      List<AccessRelation> nodes, Counter loop, List<Counter> same, SymbolicVariables symbols) {
    List<Piece> pieces = nodes.stream().flatMap(node -> node.pieces().stream()).toList();
    for (int i = 0; !pieces.isEmpty() && i < pieces.get(0).subscripts().size(); i++) {
      int dimension = i;
      List<Linear> forms = pieces.stream().map(one -> one.subscripts().get(dimension)).toList();
      if (separatesForms(forms, loop, same, symbols)) {
        return true;
      }
    }
    return false;
  }

  private static boolean separatesForms(
      List<Linear> forms, Counter loop, List<Counter> same, SymbolicVariables symbols) {
    long stride = Math.abs(commonCoefficient(forms, loop));
    if (stride == 0 || stride > Integer.MAX_VALUE) {
      return false;
    }
    Linear common = loop.form().times(commonCoefficient(forms, loop));
    for (Counter outer : same) {
      common = common.plus(outer.form().times(commonCoefficient(forms, outer)));
    }
    long period = 0;
    List<Interval> offsets = new ArrayList<>();
    for (Linear form : forms) {
      Linear rest = form.minus(common);
      for (int variable : rest.variables()) {
        long coefficient = rest.coefficient(variable);
        if (Math.abs(coefficient) > stride) {
          period = gcd(period, Math.abs(coefficient));
          rest = rest.minus(Linear.variable(variable).times(coefficient));
        }
      }
      offsets.add(symbols.range(rest));
    }
    if (!offsets.stream().allMatch(Interval.INT::contains)) {
      return false;
    }
    long width = width(offsets, period);
    long reach = stride * symbols.range(loop.form()).high() + width;
    return width < stride && (period == 0 || reach < period);
  }

  /** The width of a window that holds all offsets, once each is moved by some whole periods. */
  private static long width(List<Interval> offsets, long period) {
    Interval window = offsets.get(0);
    for (Interval offset : offsets) {
      long apart = offset.low() - offsets.get(0).low();
      long shift = period == 0 ? 0 : Math.floorDiv(apart + period / 2, period) * period;
      window = window.hull(new Interval(offset.low() - shift, offset.high() - shift));
    }
    return window.high() - window.low();
  }

  /** The coefficient of a counter if all forms have the same, and else 0. */
  private static long commonCoefficient(List<Linear> forms, Counter loop) {
    int variable = loop.form().variables()[0];
    long first = forms.get(0).coefficient(variable);
    return forms.stream().allMatch(form -> form.coefficient(variable) == first) ? first : 0;
  }

  static long gcd(long a, long b) {
    return b == 0 ? a : gcd(b, a % b);
  }
}
