package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Immutable objects of the JDK that the nest makes, such as vectors and slices of segments. Each is
 * one {@link NodeKind.Aggregate} expression over its parts, so it passes through locals, joins and
 * calls like any value, and is gone once its parts have been used.
 */
final class Aggregates {
  private Aggregates() {}

  static Expr make(NestBuilder builder, NodeKind.ClassRef type, Object shape, List<Expr> parts) {
    List<Expr> operands = new ArrayList<>(List.of(builder.objects.identity()));
    operands.addAll(parts);
    return builder.pool.make(new NodeKind.Aggregate(type, shape), Kind.REF, operands);
  }

  static List<Expr> parts(Expr aggregate) {
    return aggregate.operands().subList(1, aggregate.operands().size());
  }

  static Expr withParts(Expr aggregate, List<Expr> parts) {
    List<Expr> operands = new ArrayList<>(List.of(aggregate.operand(0)));
    operands.addAll(parts);
    return aggregate.pool().make(aggregate.nodeKind(), Kind.REF, operands);
  }

  /**
   * The aggregate that a reference stands for. A choice between two of one shape is a choice for
   * each part.
   *
   * @param ofProgram reads an object that exists at entry
   */
  static Optional<Expr> of(Expr reference, Function<Expr, Optional<Expr>> ofProgram) {
    if (!reference.isChoice()) {
      return reference.nodeKind() instanceof NodeKind.Aggregate
          ? Optional.of(reference)
          : ofProgram.apply(reference);
    }
    Expr first = of(reference.operand(1), ofProgram).orElse(null);
    Expr second = of(reference.operand(2), ofProgram).orElse(null);
    if (first == null || second == null || !first.nodeKind().equals(second.nodeKind())) {
      return Optional.empty();
    }
    List<Expr> parts = new ArrayList<>();
    for (int i = 1; i < first.operands().size(); i++) {
      parts.add(reference.operand(0).choose(first.operand(i), second.operand(i)));
    }
    return Optional.of(withParts(first, parts));
  }
}
