package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The state of one attempt to lift a loop: the current guard and the statements so far. */
final class NestBuilder {
  /** Up to this many instructions every call is inlined, which gives the most exact proofs. */
  private static final int MOST_INLINED = 6_000;

  private static final int MOST_INSTRUCTIONS = 150_000;

  final Exprs pool;
  final World world;
  final PrunedPaths prunedPaths;
  final ObjectAccesses objects = new ObjectAccesses(this);
  final ArrayAccesses arrays = new ArrayAccesses(this);
  final Closures closures = new Closures(this);
  final Unrolling unrolling = new Unrolling(this);
  final ScalarPromotion promotion;
  final Functions functions;

  /** The body of the innermost loop. */
  List<Statement> body = new ArrayList<>();

  /** Where the current instruction runs, within an iteration of the innermost loop. */
  Expr guard;

  /** The current instruction's location in the source. */
  String location = "";

  /** The builder of the nest itself, if this one only tries to lift a function. */
  private final @Nullable NestBuilder nest;

  private int instructions;
  private long inlinedInstructions;

  NestBuilder(Exprs pool, World world, PrunedPaths prunedPaths) {
    this(pool, world, prunedPaths, null);
  }

  private NestBuilder(
      Exprs pool, World world, PrunedPaths prunedPaths, @Nullable NestBuilder nest) {
    this.nest = nest;
    this.functions = nest == null ? new Functions() : nest.functions;
    this.pool = pool;
    this.world = world;
    this.prunedPaths = prunedPaths;
    this.promotion = new ScalarPromotion(this);
    this.guard = pool.truth(true);
  }

  /** A builder that lifts a callee apart from the nest, and gives up at its first statement. */
  NestBuilder forTrial() {
    return new NestBuilder(pool, world, prunedPaths, nest == null ? this : nest);
  }

  /** The instructions that this attempt has lifted, with those of its trials. */
  int instructions() {
    return instructions;
  }

  /** The instructions that this builder would have lifted if it had inlined every call. */
  long inlinedInstructions() {
    return inlinedInstructions;
  }

  /** Ends this builder's work if it is a trial. */
  void requireInlining() {
    if (nest != null) {
      throw new Functions.Impure();
    }
  }

  void countCall(long instructionsOfCallee) {
    inlinedInstructions += instructionsOfCallee;
  }

  void countInstruction(InlinedCall inlined) {
    inlinedInstructions++;
    if (!body.isEmpty()) {
      requireInlining();
    }
    int count = ++(nest == null ? this : nest).instructions;
    if (count > MOST_INLINED && !inlined.calls().isEmpty() && !prunedPaths.makesFunctions) {
      prunedPaths.makesFunctions = true;
      throw new PrunedPaths.Retry();
    }
    if (count > MOST_INSTRUCTIONS) {
      throw Refused.tooLarge("with its callees it has over " + MOST_INSTRUCTIONS + " instructions");
    }
  }

  /** A refusal that says what the current instruction does, and where it is. */
  Refused refuse(String reason, String what) {
    return new Refused(reason, new Origin(what, location).toString());
  }

  void throwsIf(Expr condition, String what) {
    fault(guard.and(condition), refuse(Refusal.EXCEPTION, what).refusal());
  }

  void fault(Expr where, Refusal why) {
    if (!where.isFalse()) {
      body.add(new Fault(where, why));
    }
  }

  /** A condition that is known at entry; {@code usually} if no program is running. */
  boolean holds(Expr known, boolean usually) {
    return known.isConstant() ? known.isTrue() : world.value(known).orElse(usually ? 1 : 0) != 0;
  }

  /** Runs an action for each arm of a choice between references, under the guard of that arm. */
  Expr withEach(Expr reference, UnaryOperator<Expr> action) {
    if (!reference.isChoice()) {
      return action.apply(reference);
    }
    Expr outer = guard;
    Expr condition = reference.operand(0);
    List<Expr> results = new ArrayList<>();
    for (int side = 1; side <= 2; side++) {
      guard = outer.and(side == 1 ? condition : condition.not());
      if (reference.operand(side).isConstant()) {
        throwsIf(pool.truth(true), "a reference is null");
      } else if (!guard.isFalse()) {
        results.add(withEach(reference.operand(side), action));
      }
    }
    guard = outer;
    if (results.isEmpty()) {
      throw refuse(Refusal.EXCEPTION, "a reference is null");
    }
    return condition.choose(results.get(0), results.get(results.size() - 1));
  }

  /** Refuses the path unless a reference is known at entry and is not null. */
  void requireKnown(Expr reference) {
    if (!reference.isKnownAtEntry()) {
      unrolling.consider(reference);
      throw refuse(Refusal.OBJECTS, reference + " is another object in each iteration");
    }
    if (holds(reference.equalTo(reference.like(0)), false)) {
      throw refuse(
          Refusal.EXCEPTION, (reference.isConstant() ? "a reference" : reference) + " is null");
    }
  }
}
