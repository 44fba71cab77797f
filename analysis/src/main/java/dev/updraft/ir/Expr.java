package dev.updraft.ir;

import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value without side effects. Its {@link Exprs} makes each one once, so equal ones are identical.
 * One without variables is known at loop entry.
 */
public final class Expr {
  private final Exprs pool;
  private final int id;
  private final NodeKind nodeKind;
  private final Kind kind;
  private final List<Expr> operands;
  private final BitSet variables;
  private final int depth;

  Expr(Exprs pool, int id, NodeKind nodeKind, Kind kind, List<Expr> operands) {
    this.pool = pool;
    this.id = id;
    this.nodeKind = nodeKind;
    this.kind = kind;
    this.operands = operands;
    BitSet all = new BitSet(0);
    if (nodeKind instanceof NodeKind.Variable variable) {
      all.set(variable.id());
    }
    int deepest = 0;
    for (Expr operand : operands) {
      all.or(operand.variables);
      deepest = Math.max(deepest, operand.depth);
    }
    // In a large nest a set takes more heap than its expression, so equal ones are shared.
    variables = pool.shared(all);
    depth = deepest + 1;
  }

  public Exprs pool() {
    return pool;
  }

  /** Counts from 0 in the order of making, so operands have smaller ones. */
  public int id() {
    return id;
  }

  public NodeKind nodeKind() {
    return nodeKind;
  }

  public Kind kind() {
    return kind;
  }

  public List<Expr> operands() {
    return operands;
  }

  public Expr operand(int index) {
    return operands.get(index);
  }

  /** The nodes on the longest path down to a leaf. */
  public int depth() {
    return depth;
  }

  public @Nullable Op op() {
    return nodeKind instanceof NodeKind.Operator operator ? operator.op() : null;
  }

  /** The function that it calls, if it is a call. */
  public @Nullable PureFunction function() {
    return nodeKind instanceof NodeKind.Call call ? call.function() : null;
  }

  public boolean isConstant() {
    return nodeKind instanceof NodeKind.Constant;
  }

  public boolean isVariable() {
    return nodeKind instanceof NodeKind.Variable;
  }

  public boolean isChoice() {
    return nodeKind instanceof NodeKind.Choice;
  }

  /** The value of a constant. */
  public long bits() {
    return ((NodeKind.Constant) nodeKind).bits();
  }

  public boolean is(long bits) {
    return nodeKind instanceof NodeKind.Constant constant && constant.bits() == bits;
  }

  public boolean isTrue() {
    return is(1);
  }

  public boolean isFalse() {
    return is(0);
  }

  public boolean isKnownAtEntry() {
    return variables.isEmpty();
  }

  /** Whether it has a variable in common with another expression. */
  public boolean uses(Expr other) {
    return variables.intersects(other.variables);
  }

  public boolean usesAny(BitSet others) {
    return variables.intersects(others);
  }

  /** Whether all its variables are among some others. */
  public boolean usesOnly(BitSet others) {
    BitSet rest = (BitSet) variables.clone();
    rest.andNot(others);
    return rest.isEmpty();
  }

  /** Whether all its variables are among those of some expressions. */
  public boolean usesOnly(Collection<Expr> others) {
    BitSet known = new BitSet();
    others.forEach(other -> other.addVariablesTo(known));
    return usesOnly(known);
  }

  public void addVariablesTo(BitSet set) {
    set.or(variables);
  }

  public Expr plus(Expr other) {
    return pool.apply(Op.ADD, this, other);
  }

  public Expr plus(long value) {
    return plus(like(value));
  }

  public Expr minus(Expr other) {
    return pool.apply(Op.SUB, this, other);
  }

  public Expr times(Expr other) {
    return pool.apply(Op.MUL, this, other);
  }

  public Expr below(Expr other) {
    return pool.apply(Op.LT, this, other);
  }

  public Expr equalTo(Expr other) {
    return kind == Kind.REF
        ? pool.make(new NodeKind.Same(), Kind.BOOL, List.of(this, other))
        : pool.apply(Op.EQ, this, other);
  }

  /** Whether an int is no index into so many elements. */
  public Expr outside(Expr length) {
    return below(like(0)).or(below(length).not());
  }

  /** An integer as one of another width. */
  public Expr as(Kind other) {
    return pool.apply(other == Kind.LONG ? Op.TO_LONG : Op.TO_INT, this);
  }

  /** A constant of the same kind. */
  public Expr like(long bits) {
    return pool.constant(kind, bits);
  }

  public Expr choose(Expr ifTrue, Expr ifFalse) {
    return pool.choose(this, ifTrue, ifFalse);
  }

  public Expr and(Expr other) {
    return choose(other, like(0));
  }

  public Expr or(Expr other) {
    return choose(like(1), other);
  }

  public Expr not() {
    return choose(like(0), like(1));
  }

  /** True only if it follows from the logic alone, whatever the comparisons mean. */
  public boolean implies(Expr other) {
    return Conditions.implies(this, other);
  }

  /** A condition, usually simpler, that agrees with this one wherever {@code given} holds. */
  public Expr given(Expr given) {
    return pool.restrict(this, given);
  }

  public Expr replace(Expr old, Expr fresh) {
    return new Substitution().put(old, fresh).apply(this);
  }

  /**
   * Spells a number in terms of the locals at entry. {@link #toString} calls {@code n - 2} by the
   * name {@code j} after {@code j = n - 2}, which is misleading once {@code j} has moved on.
   */
  public String toEntryText() {
    return ExprText.atEntry(this);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Expr expr && expr.id == id && expr.pool.equals(pool);
  }

  @Override
  public int hashCode() {
    return id;
  }

  @Override
  public String toString() {
    return ExprText.of(this);
  }
}
