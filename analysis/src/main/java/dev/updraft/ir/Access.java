package dev.updraft.ir;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Accesses one element, and faults if a subscript is out of range.
 *
 * @param value the variable that a load defines, or what is stored or added
 */
public record Access(
    Mode mode, Expr guard, Memory memory, List<Expr> subscripts, Expr value, Origin origin)
    implements Statement {

  /** What is done to the element. */
  public enum Mode {
    LOAD,
    STORE,
    /** Adds an int or a long in one step, so that additions can come in any order. */
    ADD
  }

  public boolean isLoad() {
    return mode == Mode.LOAD;
  }

  public boolean sameElement(Access other) {
    return memory.equals(other.memory) && subscripts.equals(other.subscripts);
  }

  public Expr outOfRange() {
    Expr outside = guard.like(0);
    for (int i = 0; i < subscripts.size(); i++) {
      outside = outside.or(subscripts.get(i).outside(memory.extents().get(i)));
    }
    return outside;
  }

  /** Its bounds check, which must stay even if the value of a load is not needed. */
  public Fault check() {
    return new Fault(
        guard.and(outOfRange()), new Refusal(Refusal.EXCEPTION, origin + " is out of bounds"));
  }

  /** The element as it is when the loop is entered. Its subscripts must be known then. */
  public Expr atEntry() {
    return memory.layout().path().follow(memory.root(), subscripts, memory.element().kind());
  }

  public Access withValue(Expr other) {
    return new Access(mode, guard, memory, subscripts, other, origin);
  }

  @Override
  public Access guardedBy(Expr other) {
    return new Access(mode, other, memory, subscripts, value, origin);
  }

  @Override
  public Access map(UnaryOperator<Expr> mapping) {
    List<Expr> mapped = subscripts.stream().map(mapping).toList();
    return new Access(mode, mapping.apply(guard), memory, mapped, mapping.apply(value), origin);
  }

  @Override
  public List<Expr> inputs() {
    List<Expr> inputs = new ArrayList<>(subscripts);
    inputs.add(guard);
    if (!isLoad()) {
      inputs.add(value);
    }
    return inputs;
  }

  @Override
  public List<Expr> results() {
    return isLoad() ? List.of(value) : List.of();
  }
}
