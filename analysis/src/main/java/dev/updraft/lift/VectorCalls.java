package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;

/**
 * The methods of the Vector API's vectors, lifted to the scalar work of each lane. So the proofs
 * see plain loads, stores and arithmetic, and a schedule may give each lane a thread.
 */
final class VectorCalls {
  private static final Pattern VECTOR =
      Pattern.compile("(Byte|Short|Int|Long|Float|Double)?Vector");

  /** The methods that are short for an operator, whose name is theirs in capitals. */
  private static final Set<String> OPERATORS =
      Set.of(
          "add", "sub", "mul", "div", "min", "max", "and", "or", "not", "neg", "abs", "sqrt", "pow",
          "fma");

  private final IntrinsicCall call;
  private final Lanes own;
  private final LaneOperators operators;

  /** The lanes that the call's mask selects, or all if it has none. */
  private final Lanes mask;

  /** The number of arguments before the mask. */
  private final int end;

  /** The first argument is the receiver, or the species for a static method. */
  private VectorCalls(IntrinsicCall call) {
    this.call = call;
    own = Lanes.of(call, call.argument(0));
    operators = new LaneOperators(call, own.element());
    int last = call.arguments().size() - 1;
    boolean isMasked = call.takes(last, "VectorMask");
    end = isMasked ? last : last + 1;
    mask =
        isMasked
            ? Lanes.of(call, call.argument(last)).require(call, own.species())
            : own.like(lane -> call.pool().truth(true));
  }

  static boolean lift(IntrinsicCall call) {
    String type = call.owner().substring(Lanes.PACKAGE.length());
    if (type.equals("VectorSpecies") || type.equals("VectorMask")) {
      return call.returns(MaskCalls.lift(call));
    }
    if (type.equals("VectorShape")) {
      return false;
    }
    if (!VECTOR.matcher(type).matches() || call.arguments().isEmpty()) {
      throw call.unsupported();
    }
    call.builder().world.usesVectors();
    VectorCalls calls = new VectorCalls(call);
    if (call.isStatic() && !type.equalsIgnoreCase(calls.own.element() + "Vector")) {
      throw call.builder().refuse(Refusal.EXCEPTION, type + " gets another type's species");
    }
    return call.returns(calls.result());
  }

  private Expr result() {
    return switch (call.name()) {
      case "species" -> new Lanes(own.species(), List.of()).toReference(call);
      case "length" -> call.pool().integer(own.length());
      case "bitSize" -> call.pool().integer(own.species().bits());
      case "byteSize" -> call.pool().integer(own.species().bits() / Byte.SIZE);
      case "elementSize" -> call.pool().integer(own.element().bytes() * Byte.SIZE);
      case "lane" -> select(call, own, call.argument(1));
      case "reduceLanes" -> reduce();
      case "reduceLanesToLong" -> reduce().as(Kind.LONG);
      case "intoArray", "intoMemorySegment" -> new VectorMemory(call, mask, end).store(own);
      default -> lanes().toReference(call);
    };
  }

  private Lanes lanes() {
    String name = call.name();
    if (OPERATORS.contains(name)) {
      return lanewise(name.toUpperCase(Locale.ROOT), 1);
    }
    return switch (name) {
      case "lanewise" -> lanewise(operator(), 2);
      case "bitwiseBlend" -> lanewise("BITWISE_BLEND", 1);
      case "fromArray", "fromMemorySegment" -> new VectorMemory(call, mask, end).load();
      case "zero" -> own.like(lane -> call.pool().constant(own.element().kind(), 0));
      case "broadcast" -> operand(1);
      case "maskAll" -> MaskCalls.all(own, call.argument(1));
      case "compare" -> compare(operator(), operand(2));
      case "eq", "lt" -> compare(name.toUpperCase(Locale.ROOT), operand(1));
      case "test" -> {
        String operator = operator();
        yield own.like(lane -> mask.get(lane).and(operators.test(operator, own.get(lane))));
      }
      case "blend" -> {
        Lanes other = operand(1);
        yield own.like(lane -> mask.get(lane).choose(other.get(lane), own.get(lane)));
      }
      case "withLane" -> withLane(call.argument(1), call.argument(2));
      case "addIndex" -> addIndex(call.valueOf(call.argument(1)));
      case "slice" -> slice(call.valueOf(call.argument(1)));
      default -> new VectorConversions(call, own).result();
    };
  }

  private String operator() {
    return call.constantName(call.argument(1), call.find(Lanes.PACKAGE + "VectorOperators"));
  }

  /** An argument that is a vector, or a number that stands for one with equal lanes. */
  private Lanes operand(int index) {
    Expr value = call.argument(index);
    if (value.kind() == Kind.REF) {
      return Lanes.of(call, value).require(call, own.species());
    }
    Expr lane =
        call.type(index).getSort() == Type.LONG ? exactLane(call, value, own.element()) : value;
    return own.like(i -> lane);
  }

  /** A long as a lane's value. The JDK throws if a lane cannot hold it. */
  static Expr exactLane(IntrinsicCall call, Expr value, Element element) {
    Expr lane = LaneOperators.cast(value, element);
    call.builder().throwsIf(lane.as(Kind.LONG).equalTo(value).not(), "no lane can hold " + value);
    return lane;
  }

  private Lanes lanewise(String operator, int first) {
    List<Lanes> operands = new ArrayList<>(List.of(own));
    for (int i = first; i < end; i++) {
      Expr value = call.argument(i);
      boolean isDistance = LaneOperators.isShift(operator) && value.kind() != Kind.REF;
      operands.add(isDistance ? own.like(lane -> value) : operand(i));
    }
    return own.like(
        lane -> {
          List<Expr> values = operands.stream().map(operand -> operand.get(lane)).toList();
          Expr value = call.where(mask.get(lane), () -> operators.apply(operator, values));
          return mask.get(lane)
              .choose(DeepValues.limit(call.builder(), value, call.frame()), own.get(lane));
        });
  }

  private Lanes compare(String operator, Lanes other) {
    return own.like(
        lane -> mask.get(lane).and(operators.compare(operator, own.get(lane), other.get(lane))));
  }

  /**
   * The Javadoc leaves the order open. This takes the lanes from the first to the last, as the JDK
   * does until the JIT has compiled the call.
   */
  private Expr reduce() {
    String operator = operator();
    Expr identity = operators.identity(operator);
    Expr result = identity;
    for (int lane = 0; lane < own.length(); lane++) {
      Expr value = mask.get(lane).choose(own.get(lane), identity);
      result = operators.apply(operator, List.of(result, value));
      result = DeepValues.limit(call.builder(), result, call.frame());
    }
    return result;
  }

  /** The lane with an index, which is checked. */
  static Expr select(IntrinsicCall call, Lanes lanes, Expr index) {
    call.builder().throwsIf(index.outside(index.like(lanes.length())), "there is no lane " + index);
    Expr value = lanes.get(0);
    for (int lane = 1; lane < lanes.length(); lane++) {
      value = index.equalTo(index.like(lane)).choose(lanes.get(lane), value);
    }
    return value;
  }

  private Lanes withLane(Expr index, Expr value) {
    call.builder().throwsIf(index.outside(index.like(own.length())), "there is no lane " + index);
    return own.like(lane -> index.equalTo(index.like(lane)).choose(value, own.get(lane)));
  }

  private Lanes addIndex(long scale) {
    // The JDK throws for a scale that is too large for the lanes. No type's limit is below this.
    long most =
        own.element().kind() == Kind.FLOAT
            ? 1 << 24
            : 1L << Math.min(31, own.element().bytes() * Byte.SIZE - 1);
    if (Math.abs(scale) * own.length() >= most) {
      throw call.unsupported();
    }
    Expr factor = LaneOperators.cast(call.pool().integer((int) scale), own.element());
    return own.like(
        lane -> {
          Expr index = LaneOperators.cast(call.pool().integer(lane), own.element());
          return operators.apply("ADD", List.of(own.get(lane), index.times(factor)));
        });
  }

  private Lanes slice(long origin) {
    if (origin < 0 || origin > own.length()) {
      throw call.builder().refuse(Refusal.EXCEPTION, "there is no lane " + origin);
    }
    Expr zero = own.get(0).like(0);
    Lanes next = end > 2 ? operand(2) : own.like(lane -> zero);
    return own.like(
        lane -> {
          int from = lane + (int) origin;
          Expr value = from < own.length() ? own.get(from) : next.get(from - own.length());
          return mask.get(lane).choose(value, zero);
        });
  }
}
