package dev.updraft.lift;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The state of one attempt to lift a loop: the current guard and the statements so far. */
final class NestBuilder {
  /** Up to this many instructions every call is inlined, which gives the most exact proofs. */
  private static final int MOST_INLINED = 6_000;

  private static final int MOST_INSTRUCTIONS = 150_000;

  /** A recursion with more calls in all branches out, and is not inlined. */
  private static final int MOST_RECURSIVE_CALLS = 40;

  final Exprs pool;
  final World world;
  final PrunedPaths prunedPaths;
  final ObjectAccesses objects = new ObjectAccesses(this);
  final ArrayAccesses arrays = new ArrayAccesses(this);
  final NewArrays newArrays = new NewArrays(this);
  final LengthBounds lengths = new LengthBounds(this);
  final NewGrids newGrids = new NewGrids(this);
  final NewTuples newTuples = new NewTuples(this);
  final InnerStreams streams = new InnerStreams(this);
  final PathClasses classes = new PathClasses(this);
  final FieldColumns columns = new FieldColumns(this);
  final StoredResults results = new StoredResults(this);
  final NewValues values = new NewValues(this);
  final ListAppends appends = new ListAppends(this);
  final TallyOrder tallies = new TallyOrder();
  final ClockReads clock = new ClockReads(this);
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
  private int recursiveCalls;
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

  /** Comes before a method is inlined into itself. */
  void countRecursiveCall(String name) {
    requireInlining();
    if (!prunedPaths.inlinesRecursion) {
      throw new Refused(Refusal.CALL, "the call of " + name + " is recursive");
    } else if (++recursiveCalls > MOST_RECURSIVE_CALLS) {
      prunedPaths.inlinesRecursion = false;
      throw prunedPaths.startAfresh();
    }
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

  /** Checks a range of an array as the JDK's method of that name does. */
  void requireRange(Expr from, Expr to, Expr length, String method) {
    throwsIf(
        from.below(from.like(0)).or(to.below(from)).or(length.below(to)),
        method + " is out of bounds");
  }

  void fault(Expr where, Refusal why) {
    if (!where.isFalse()) {
      body.add(new Fault(where, why));
    }
  }

  /** Adds a load, and gives its value. {@code text} names the element in messages. */
  Expr load(Memory memory, List<Expr> subscripts, String text) {
    Expr value = pool.named(pool.variable(memory.element().kind()), text);
    body.add(
        new Access(Access.Mode.LOAD, guard, memory, subscripts, value, new Origin(text, location)));
    return value;
  }

  void store(Memory memory, List<Expr> subscripts, Expr value, String text) {
    tallies.note(Access.Mode.STORE);
    body.add(
        new Access(
            Access.Mode.STORE, guard, memory, subscripts, value, new Origin(text, location)));
  }

  /** Adds a loop that the source does not spell out. {@code iteration} is given its counter. */
  void repeat(Expr count, String name, Consumer<Expr> iteration) {
    Expr entered = guard;
    List<Statement> outer = body;
    Expr counter = pool.variable(Kind.INT);
    guard = pool.truth(true);
    body = new ArrayList<>();
    values.enterLoop(outer, entered);
    iteration.accept(counter);
    values.leaveLoop();
    Expr trips = pool.apply(Op.MAX, count, count.like(0));
    outer.add(
        new Loop(entered, counter, trips, pool.truth(true), List.of(), body, new Origin(name, "")));
    body = outer;
    guard = entered;
  }

  /** The memories of the program's that the nest uses. */
  List<Memory> memories() {
    List<Memory> all = new ArrayList<>(arrays.ofTheProgram());
    all.addAll(columns.memories());
    all.addAll(values.memories());
    return List.copyOf(all);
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

  /** A reference without the arms that are null or cannot be taken here. A null adds a fault. */
  Expr withoutNulls(Expr reference) {
    if (!reference.isChoice()) {
      return reference;
    }
    Expr outer = guard;
    Expr condition = reference.operand(0);
    List<Expr> arms = new ArrayList<>();
    for (int side = 1; side <= 2; side++) {
      guard = outer.and(side == 1 ? condition : condition.not());
      Expr arm = guard.isFalse() ? reference.like(0) : withoutNulls(reference.operand(side));
      if (!arm.isConstant()) {
        arms.add(arm);
      } else if (reference.operand(side).isConstant()) {
        throwsIf(pool.truth(true), "a reference is null");
      }
    }
    guard = outer;
    return arms.isEmpty()
        ? reference.like(0)
        : condition.choose(arms.get(0), arms.get(arms.size() - 1));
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
