package dev.updraft.ir;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the expressions of one loop nest, simplified. Any thread may call. */
public final class Exprs {
  /** No pool holds more, whatever the heap. */
  public static final int MOST_EXPRESSIONS = 400_000;

  /** Passes recurse over expressions. */
  private static final int DEEPEST = 400;

  /** A set of this many variables takes as much heap as an expression. */
  private static final int BITS_PER_EXPRESSION = 2048;

  private record Key(NodeKind nodeKind, Kind kind, List<Expr> operands) {}

  private final Map<Key, Expr> made = new HashMap<>();
  private final Map<Expr, String> names = new HashMap<>();
  private final Map<BitSet, BitSet> sets = new HashMap<>();
  private final Map<Expr, Expr> counters = new HashMap<>();
  private final Map<Op, Supplier<Definition>> definitions = new EnumMap<>(Op.class);
  private final Conditions conditions = new Conditions(this);
  private final int capacity;
  private int variables;
  private long bitsInSets;

  public Exprs() {
    this(MOST_EXPRESSIONS);
  }

  /** A pool that refuses to grow beyond so many expressions. */
  public Exprs(int capacity) {
    this.capacity = capacity;
  }

  /** The same expression in this pool. It must have no variables. */
  public Expr copy(Expr other, Map<Expr, Expr> copies) {
    Expr copy = copies.get(other);
    if (copy == null) {
      List<Expr> operands = new ArrayList<>();
      other.operands().forEach(operand -> operands.add(copy(operand, copies)));
      copy = intern(other.nodeKind(), other.kind(), List.copyOf(operands));
      copies.put(other, copy);
    }
    return copy;
  }

  /** The heap that it holds, counted in expressions and including its caches. */
  public synchronized int footprint() {
    return used() + conditions.remembered() / 2;
  }

  /** The one set of variables that equals this one. Neither may change afterwards. */
  synchronized BitSet shared(BitSet set) {
    BitSet known = sets.putIfAbsent(set, set);
    bitsInSets += known == null ? set.size() : 0;
    return known == null ? set : known;
  }

  private int used() {
    return made.size() + (int) (bitsInSets / BITS_PER_EXPRESSION);
  }

  int capacity() {
    return capacity;
  }

  public Expr constant(Kind kind, long bits) {
    return intern(new NodeKind.Constant(kind == Kind.INT ? (int) bits : bits), kind, List.of());
  }

  public Expr integer(int value) {
    return constant(Kind.INT, value);
  }

  public Expr truth(boolean value) {
    return constant(Kind.BOOL, value ? 1 : 0);
  }

  public synchronized Expr variable(Kind kind) {
    return intern(new NodeKind.Variable(variables++), kind, List.of());
  }

  /** An int variable that is the same whenever it is asked for with the same array. */
  public synchronized Expr counterOf(Expr array) {
    return counters.computeIfAbsent(array, key -> variable(Kind.INT));
  }

  /** A new variable with the kind and the name of another. */
  public synchronized Expr variableLike(Expr other) {
    String name = names.get(other);
    Expr variable = variable(other.kind());
    return name == null ? variable : named(variable, name);
  }

  /** The int that the agent supplies under this name for each launch. */
  public Expr parameter(String name) {
    return intern(new NodeKind.Parameter(name), Kind.INT, List.of());
  }

  /** The length of an array; 0 for null. */
  public Expr length(Expr array) {
    return make(new NodeKind.Extent(AccessPath.EMPTY), Kind.INT, List.of(array));
  }

  public Expr item(Kind kind, Expr array, Expr index) {
    return make(new NodeKind.Item(), kind, List.of(array, index));
  }

  public Expr apply(Op op, Expr... operands) {
    Expr simpler = Simplifier.of(op, operands);
    return simpler != null
        ? simpler
        : intern(new NodeKind.Operator(op), op.result(operands[0].kind()), List.of(operands));
  }

  public Expr make(NodeKind nodeKind, Kind kind, List<Expr> operands) {
    if (nodeKind instanceof NodeKind.Operator operator) {
      return apply(operator.op(), operands.toArray(Expr[]::new));
    }
    if (nodeKind instanceof NodeKind.Choice) {
      return choose(operands.get(0), operands.get(1), operands.get(2));
    }
    if (nodeKind instanceof NodeKind.Same && operands.get(0).equals(operands.get(1))) {
      return truth(true);
    }
    return intern(nodeKind, kind, List.copyOf(operands));
  }

  /** Gives an expression the name that the source has for it, unless it has one. */
  public synchronized Expr named(Expr expr, String name) {
    if (!expr.isConstant()) {
      names.putIfAbsent(expr, name);
    }
    return expr;
  }

  synchronized @Nullable String nameOf(Expr expr) {
    return names.get(expr);
  }

  /** Notes that an operator's code can be had. The supplier may throw {@link Refused}. */
  public synchronized void define(Op op, Supplier<Definition> definition) {
    definitions.put(op, definition);
  }

  public synchronized Optional<Supplier<Definition>> definitionOf(Op op) {
    return Optional.ofNullable(definitions.get(op));
  }

  /** One more than the greatest {@link Expr#id}. */
  public synchronized int size() {
    return made.size();
  }

  synchronized Expr choose(Expr condition, Expr ifTrue, Expr ifFalse) {
    if (condition.isConstant() || ifTrue.equals(ifFalse)) {
      return condition.isFalse() ? ifFalse : ifTrue;
    }
    if (ifTrue.kind() == Kind.BOOL) {
      return conditions.choose(condition, ifTrue, ifFalse);
    }
    if (condition.isChoice() && condition.operand(1).isFalse() && condition.operand(2).isTrue()) {
      return choose(condition.operand(0), ifFalse, ifTrue);
    }
    return intern(new NodeKind.Choice(), ifTrue.kind(), List.of(condition, ifTrue, ifFalse));
  }

  synchronized Expr restrict(Expr condition, Expr given) {
    return conditions.restrict(condition, given);
  }

  synchronized Expr intern(NodeKind nodeKind, Kind kind, List<Expr> operands) {
    Key key = new Key(nodeKind, kind, operands);
    Expr expr = made.get(key);
    if (expr == null) {
      expr = new Expr(this, made.size(), nodeKind, kind, operands);
      if (expr.depth() > DEEPEST) {
        throw Refused.tooLarge("a value or a condition in it is nested over " + DEEPEST + " deep");
      }
      if (used() >= capacity) {
        String limit =
            capacity < MOST_EXPRESSIONS ? "the heap has room for" : "an analysis may have";
        throw Refused.tooLarge("it needs more than the " + capacity + " expressions that " + limit);
      }
      made.put(key, expr);
    }
    return expr;
  }
}
