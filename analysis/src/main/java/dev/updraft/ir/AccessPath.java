package dev.updraft.ir;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The steps that lead from a root array to what lies below it. The path of {@code rows[i].data[j]}
 * is a subscript, the field {@code data} and another subscript. A path holds no indices, so it
 * stands for all the values that the steps can reach.
 */
public record AccessPath(List<Step> steps) {
  /** The path from the root to itself. */
  public static final AccessPath EMPTY = new AccessPath(List.of());

  /** One step from a reference to a value that it holds. */
  public sealed interface Step {}

  /** From an array to one of its elements. */
  public record Subscript() implements Step {}

  /** From an object to the value of one of its fields. */
  public record Field(NodeKind.Member member) implements Step {}

  /** A path of subscripts alone. */
  public static AccessPath ofRank(int rank) {
    return new AccessPath(Collections.nCopies(rank, new Subscript()));
  }

  public AccessPath subscript() {
    return then(new Subscript());
  }

  public AccessPath then(Step step) {
    List<Step> longer = new ArrayList<>(steps);
    longer.add(step);
    return new AccessPath(List.copyOf(longer));
  }

  public int length() {
    return steps.size();
  }

  /** The number of subscripts. */
  public int rank() {
    return Collections.frequency(steps, new Subscript());
  }

  public boolean hasFields() {
    return rank() < length();
  }

  /** The first so many steps. */
  public AccessPath prefix(int length) {
    return new AccessPath(List.copyOf(steps.subList(0, length)));
  }

  public boolean startsWith(AccessPath other) {
    return other.length() <= length() && steps.subList(0, other.length()).equals(other.steps);
  }

  /** For each subscript, the length of the longest array that it is applied to. */
  public List<Expr> extents(Expr root) {
    List<Expr> extents = new ArrayList<>();
    for (int i = 0; i < length(); i++) {
      if (steps.get(i) instanceof Subscript) {
        extents.add(root.pool().make(new NodeKind.Extent(prefix(i)), Kind.INT, List.of(root)));
      }
    }
    return List.copyOf(extents);
  }

  /** The value that these indices select at entry. {@code kind} is that of the last step. */
  public Expr follow(Expr root, List<Expr> indices, Kind kind) {
    Expr value = root;
    int used = 0;
    for (int i = 0; i < length(); i++) {
      Kind own = i == length() - 1 ? kind : Kind.REF;
      value =
          steps.get(i) instanceof Field field
              ? root.pool().make(new NodeKind.Field(field.member()), own, List.of(value))
              : root.pool().item(own, value, indices.get(used++));
    }
    return value;
  }

  /** Spells the path as Java does. {@code subscripts} gives each one's text, with its brackets. */
  public String spell(IntFunction<String> subscripts) {
    StringBuilder text = new StringBuilder();
    int used = 0;
    for (Step step : steps) {
      text.append(
          step instanceof Field field ? "." + field.member().name() : subscripts.apply(used++));
    }
    return text.toString();
  }

  @Override
  public String toString() {
    return spell(subscript -> "[]");
  }
}
