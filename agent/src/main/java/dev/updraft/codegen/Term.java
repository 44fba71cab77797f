package dev.updraft.codegen;

import dev.updraft.ir.Expr;
import java.util.List;

/**
 * An expression to be computed in place.
 *
 * @param operands empty if the node is a constant, an argument or has been assigned
 */
public record Term(Expr node, List<Term> operands) {
  static Term leaf(Expr node) {
    return new Term(node, List.of());
  }

  public boolean isLeaf() {
    return operands.isEmpty();
  }

  public Term operand(int index) {
    return operands.get(index);
  }

  /** The number of its nodes. */
  int size() {
    return 1 + operands.stream().mapToInt(Term::size).sum();
  }

  int depth() {
    return 1 + operands.stream().mapToInt(Term::depth).max().orElse(0);
  }
}
