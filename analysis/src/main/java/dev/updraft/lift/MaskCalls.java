package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;

/** The methods of {@code VectorMask} and of {@code VectorSpecies}. */
final class MaskCalls {
  private final IntrinsicCall call;
  private final Exprs pool;

  /** The receiver, or the species that a static method gets first. */
  private final Lanes own;

  private MaskCalls(IntrinsicCall call) {
    this.call = call;
    this.pool = call.pool();
    this.own = Lanes.of(call, call.argument(0));
  }

  static Expr lift(IntrinsicCall call) {
    if (call.isStatic() && !call.takes(0, "VectorSpecies")) {
      throw call.unsupported();
    }
    MaskCalls calls = new MaskCalls(call);
    return calls.own.values().isEmpty() ? calls.ofSpecies() : calls.ofMask();
  }

  /** A mask of a species whose lanes all have a boolean's value. */
  static Lanes all(Lanes like, Expr flag) {
    return like.like(lane -> flag.equalTo(flag.like(0)).not());
  }

  private Expr ofSpecies() {
    return switch (call.name()) {
      case "length" -> pool.integer(own.length());
      case "elementSize" -> pool.integer(own.element().bytes() * Byte.SIZE);
      case "vectorBitSize" -> pool.integer(own.species().bits());
      case "vectorByteSize" -> pool.integer(own.species().bits() / Byte.SIZE);
      case "loopBound" -> {
        Expr limit = call.argument(1);
        yield limit.minus(pool.apply(Op.FLOOR_MOD, limit, limit.like(own.length())));
      }
      default -> made().toReference(call);
    };
  }

  /** The vector or the mask that a species makes. */
  private Lanes made() {
    Expr zero = pool.integer(0);
    return switch (call.name()) {
      case "zero" -> own.like(lane -> pool.constant(own.element().kind(), 0));
      case "broadcast" -> {
        Expr value = VectorCalls.exactLane(call, call.argument(1), own.element());
        yield own.like(lane -> value);
      }
      case "maskAll" -> all(own, call.argument(1));
      case "indexInRange" -> own.like(this::isInRange);
      case "fromLong" ->
          own.like(lane -> ByteOffset.misses(Bits.shifted(Op.SHR, call.argument(1), lane), 2));
      case "loadMask", "fromArray" -> {
        if (!call.takes(1, "boolean[]")) {
          throw call.unsupported();
        }
        ArrayAccesses arrays = call.builder().arrays;
        Expr first = call.argument(2);
        yield own.like(
            lane ->
                arrays
                    .load(call.argument(1), first.plus(lane), Element.BYTE, call.frame())
                    .equalTo(zero)
                    .not());
      }
      default -> throw call.unsupported();
    };
  }

  /** The JDK treats a negative offset or limit in ways that differ between its versions. */
  private Expr isInRange(int lane) {
    Expr offset = call.argument(1);
    Expr limit = call.argument(2);
    if (lane == 0) {
      NestBuilder builder = call.builder();
      builder.fault(
          builder.guard.and(offset.below(offset.like(0)).or(limit.below(limit.like(0)))),
          builder.refuse(Refusal.CALL, "indexInRange gets a negative number").refusal());
    }
    return offset.below(limit.plus(-lane));
  }

  private Expr ofMask() {
    return switch (call.name()) {
      case "length" -> pool.integer(own.length());
      case "vectorSpecies" -> new Lanes(own.species(), List.of()).toReference(call);
      case "laneIsSet" -> VectorCalls.select(call, own, call.argument(1));
      case "anyTrue" -> count().equalTo(pool.integer(0)).not();
      case "allTrue" -> count().equalTo(pool.integer(own.length()));
      case "trueCount" -> count();
      case "toLong" -> sum(lane -> pool.constant(Kind.LONG, 1L << lane));
      case "firstTrue" -> {
        Expr first = pool.integer(own.length());
        for (int lane = own.length() - 1; lane >= 0; lane--) {
          first = own.get(lane).choose(pool.integer(lane), first);
        }
        yield first;
      }
      case "lastTrue" -> {
        Expr last = pool.integer(-1);
        for (int lane = 0; lane < own.length(); lane++) {
          last = own.get(lane).choose(pool.integer(lane), last);
        }
        yield last;
      }
      default -> changed().toReference(call);
    };
  }

  private Lanes changed() {
    return switch (call.name()) {
      case "not" -> own.like(lane -> own.get(lane).not());
      case "and" -> with(Expr::and);
      case "or" -> with(Expr::or);
      case "andNot" -> with((a, b) -> a.and(b.not()));
      case "xor" -> with((a, b) -> a.choose(b.not(), b));
      case "eq" -> with((a, b) -> a.choose(b, b.not()));
      case "indexInRange" -> own.like(lane -> isInRange(lane).and(own.get(lane)));
      case "cast" -> {
        Species target = Lanes.of(call, call.argument(1)).species();
        if (target.lanes() != own.length()) {
          throw call.builder().refuse(Refusal.EXCEPTION, "it casts a mask to another length");
        }
        yield new Lanes(target, own.values());
      }
      default -> throw call.unsupported();
    };
  }

  private Lanes with(BinaryOperator<Expr> operator) {
    Lanes other = Lanes.of(call, call.argument(1)).require(call, own.species());
    return own.like(lane -> operator.apply(own.get(lane), other.get(lane)));
  }

  private Expr count() {
    return sum(lane -> pool.integer(1));
  }

  /** The sum of a number for each lane that is set. */
  private Expr sum(IntFunction<Expr> term) {
    if (own.length() > Long.SIZE) {
      throw call.unsupported();
    }
    Expr sum = term.apply(0).like(0);
    for (int lane = 0; lane < own.length(); lane++) {
      sum = sum.plus(own.get(lane).choose(term.apply(lane), sum.like(0)));
    }
    return sum;
  }
}
