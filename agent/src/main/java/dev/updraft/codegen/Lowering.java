package dev.updraft.codegen;

import dev.updraft.bind.Variant;
import dev.updraft.ir.Access;
import dev.updraft.ir.Barrier;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.PureFunction;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.schedule.Kernel;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns a kernel's guarded statements into nested steps. An expression that is needed more than
 * once gets a variable; one that is known at entry becomes an argument.
 */
public final class Lowering {
  private static final int DEEPEST_TERM = 10;

  /** Long code is split between steps, so no step may be long. */
  private static final int LARGEST_TERM = 100;

  private static final Set<Op> DIVISIONS = EnumSet.of(Op.DIV, Op.REM, Op.FLOOR_DIV, Op.FLOOR_MOD);

  private final Variant variant;
  private final Predicate<Memory> inPlace;
  private final Set<Memory> wide;
  private final List<Refusal> faults;
  private final Set<Expr> shared = new HashSet<>();
  private final Set<Expr> arguments = new LinkedHashSet<>();
  private final Set<Expr> variables = new LinkedHashSet<>();
  private final Set<Memory> memories = new LinkedHashSet<>();
  private final BitSet counters = new BitSet();
  private final Map<PureFunction, Routine> routines;
  private final List<Step> body;
  private final boolean isForC;
  private boolean makesCalls;

  /** The steps of one block, and the expressions that have been assigned on the way to its end. */
  private record Scope(List<Step> steps, Set<Expr> assigned, @Nullable Scope outer) {
    Scope() {
      this(new ArrayList<>(), new HashSet<>(), null);
    }

    Scope inner() {
      return new Scope(new ArrayList<>(), new HashSet<>(), this);
    }

    boolean has(Expr expr) {
      return assigned.contains(expr) || (outer != null && outer.has(expr));
    }
  }

  /**
   * Lowers a kernel for threads.
   *
   * @param inPlace the memories that stay Java arrays or buffers, and whose rows stay apart
   * @param wide the memories whose flat index is a long; for all others it is an int, which is
   *     faster
   * @param faults gets the faults, each at its number minus 1
   */
  public Lowering(
      Kernel kernel,
      Variant variant,
      Predicate<Memory> inPlace,
      Set<Memory> wide,
      List<Refusal> faults) {
    this(kernel, variant, inPlace, wide, faults, false);
  }

  /** Lowers a kernel for a device, on which every memory is flat. */
  Lowering(Kernel kernel, Variant variant, List<Refusal> faults) {
    this(kernel, variant, memory -> false, variant.wide(), faults, true);
  }

  private Lowering(
      Kernel kernel,
      Variant variant,
      Predicate<Memory> inPlace,
      Set<Memory> wide,
      List<Refusal> faults,
      boolean isForC) {
    this.isForC = isForC;
    this.variant = variant;
    this.inPlace = inPlace;
    this.wide = wide;
    this.faults = faults;
    this.routines = new LinkedHashMap<>();
    kernel.axes().forEach(axis -> counter(axis.counter()));
    findShared(kernel);
    Scope scope = new Scope();
    startIteration(kernel.sums(), scope);
    block(kernel.body(), kernel.axes().get(0).guard().like(1), scope);
    endIteration(kernel.sums(), scope);
    body = scope.steps();
  }

  /** A lowering without steps, which has variables of its own and shares the routines. */
  private Lowering(Lowering caller) {
    isForC = caller.isForC;
    variant = caller.variant;
    inPlace = caller.inPlace;
    wide = caller.wide;
    faults = caller.faults;
    routines = caller.routines;
    body = List.of();
  }

  /** The functions that the steps so far call, each after those that it calls itself. */
  public List<Routine> routines() {
    return List.copyOf(routines.values());
  }

  /**
   * The steps for one point. They update the result of each sum, which must have been initialised.
   */
  public List<Step> body() {
    return body;
  }

  /** Steps that give variables new values, all computed from the old ones. */
  public List<Step> assignments(List<Expr> targets, List<Expr> values) {
    Scope scope = new Scope();
    List<Term> computed = new ArrayList<>();
    values.forEach(value -> computed.add(assigned(term(value, scope), scope)));
    for (int i = 0; i < targets.size(); i++) {
      assign(targets.get(i), computed.get(i), scope);
    }
    return scope.steps();
  }

  public List<Expr> arguments() {
    return List.copyOf(arguments);
  }

  /** The variables that must be declared, and set to 0, before all steps. */
  public List<Expr> variables() {
    return List.copyOf(variables);
  }

  public List<Memory> memories() {
    return List.copyOf(memories);
  }

  private Routine routine(PureFunction function) {
    findShared(new ArrayList<>(List.of(function.result())));
    Scope scope = new Scope();
    Term result = term(function.result(), scope);
    function.parameters().forEach(variables::remove);
    return new Routine(function, variables(), scope.steps(), result);
  }

  private void counter(Expr counter) {
    variables.add(counter);
    counter.addVariablesTo(counters);
  }

  private void findShared(Kernel kernel) {
    List<Expr> uses = new ArrayList<>();
    kernel.sums().forEach(sum -> uses.add(sum.next()));
    for (Statement statement : Statements.all(kernel.body())) {
      if (statement instanceof Access access) {
        uses.addAll(place(access));
        uses.add(access.value());
        if (variant.unproved().contains(access.origin())) {
          uses.add(access.outOfRange());
        }
      } else {
        uses.addAll(statement.inputs());
      }
    }
    Statements.all(kernel.body()).stream().map(Statement::guard).distinct().forEach(uses::add);
    findShared(uses);
  }

  private void findShared(List<Expr> uses) {
    for (Expr part : Statements.parts(uses)) {
      uses.addAll(part.operands());
      makesCalls |= CommonCalls.isCall(part);
    }
    Set<Expr> seen = new HashSet<>();
    uses.stream().filter(use -> !seen.add(use)).forEach(shared::add);
  }

  private void block(List<Statement> statements, Expr given, Scope scope) {
    CommonCalls common = new CommonCalls(makesCalls ? statements : List.of(), given);
    int at = 0;
    while (at < statements.size()) {
      int start = at++;
      Statement first = statements.get(start);
      Expr guard = first.guard();
      boolean branches = !given.implies(guard);
      while (branches && at < statements.size() && statements.get(at).guard().implies(guard)) {
        at++;
      }
      List<Statement> part = statements.subList(start, at);
      if (branches || first instanceof Loop) {
        common.before(part).forEach(call -> assigned(term(call, scope), scope));
      }
      if (branches) {
        Term condition = term(guard.given(given), scope);
        Scope inner = scope.inner();
        block(part, guard, inner);
        scope.steps().add(new Step.If(condition, inner.steps()));
      } else {
        statement(first, scope);
      }
    }
  }

  private void statement(Statement statement, Scope scope) {
    if (statement instanceof Access access) {
      access(access, scope);
    } else if (statement instanceof Loop loop) {
      loop(loop, scope);
    } else if (statement instanceof Fault fault) {
      scope.steps().add(new Step.Fail(number(fault.why())));
    } else if (statement instanceof Barrier) {
      scope.steps().add(new Step.Barrier());
    } else if (statement instanceof Clear clear) {
      memories.add(clear.memory());
      scope.steps().add(new Step.Zero(clear.memory()));
    }
  }

  private void access(Access access, Scope scope) {
    memories.add(access.memory());
    int fault = variant.unproved().contains(access.origin()) ? number(access.check().why()) : 0;
    if (fault != 0 && !checksItself(access)) {
      Term outside = term(access.outOfRange(), scope);
      scope.steps().add(new Step.If(outside, List.of(new Step.Fail(fault))));
      fault = 0;
    }
    boolean affine =
        variant.affine().contains(access.origin())
            || access.memory().storage() == Memory.Storage.GROUP;
    boolean isWhole = affine && isForC;
    List<Term> place = new ArrayList<>();
    place(access)
        .forEach(
            index ->
                place.add(isWhole ? subscript(index, scope, DEEPEST_TERM) : term(index, scope)));
    Term value = term(access.value(), scope);
    scope
        .steps()
        .add(new Step.MemoryAccess(access.mode(), access.memory(), place, value, affine, fault));
  }

  /**
   * Writes the sums and products of a subscript out even where they are shared. Variables hold what
   * has wrapped around, and a compiler could not derive one address from another through them.
   */
  private Term subscript(Expr expr, Scope scope, int depth) {
    Op op = expr.op();
    if (depth == 0 || expr.isKnownAtEntry() || (op != Op.ADD && op != Op.SUB && op != Op.MUL)) {
      return assigned(term(expr, scope), scope);
    }
    return new Term(
        expr, expr.operands().stream().map(part -> subscript(part, scope, depth - 1)).toList());
  }

  private boolean checksItself(Access access) {
    Memory memory = access.memory();
    return access.isLoad() && inPlace.test(memory) && memory.layout() instanceof Layout.FlatArray;
  }

  private List<Expr> place(Access access) {
    Memory memory = access.memory();
    List<Expr> subscripts = access.subscripts();
    int last = subscripts.size() - 1;
    boolean hasRows =
        memory.layout() instanceof Layout.Rows
            || (memory.layout() instanceof Layout.NativeSegment && last > 0);
    return hasRows && inPlace.test(memory)
        ? List.of(memory.flatten(subscripts.subList(0, last)), subscripts.get(last))
        : List.of(
            wide.contains(memory) ? memory.flattenWide(subscripts) : memory.flatten(subscripts));
  }

  private void loop(Loop loop, Scope scope) {
    for (Loop.Carried value : loop.carried()) {
      assign(value.result(), term(value.first(), scope), scope);
    }
    Expr bound = loop.trips();
    Term trips = term(bound == null ? loop.counter().like(Integer.MAX_VALUE) : bound, scope);
    trips = assigned(trips, scope);
    hoistDivisions(loop, scope);
    Scope inner = scope.inner();
    if (bound == null && variant.mayNotEnd()) {
      String detail = "the loop at " + loop.origin().text() + " runs on for millions of iterations";
      int fault = number(new Refusal(Refusal.NOT_COUNTED, detail));
      inner.steps().add(new Step.Poll(loop.counter(), fault));
    } else if (bound != null && variant.mayFault() && !bound.usesOnly(counters)) {
      inner.steps().add(new Step.Poll(loop.counter(), 0));
    }
    counter(loop.counter());
    startIteration(loop.carried(), inner);
    block(loop.body(), loop.guard().like(1), inner);
    Term again = term(loop.again(), inner);
    endIteration(loop.carried(), inner);
    scope.steps().add(new Step.For(loop.counter(), trips, inner.steps(), again));
  }

  /**
   * Computes before a loop the integer quotients and remainders that it does not change. Compilers
   * leave those in the loop, because the divisor might be 0, and a GPU has no instruction for them.
   */
  private void hoistDivisions(Loop loop, Scope scope) {
    BitSet varying = loop.varying();
    for (Expr part : Statements.parts(Statements.inputs(List.of(loop)))) {
      if (DIVISIONS.contains(part.op())
          && part.kind().isInteger()
          && !part.operand(1).isConstant()
          && !part.isKnownAtEntry()
          && !part.usesAny(varying)) {
        assigned(term(part, scope), scope);
      }
    }
  }

  private void startIteration(List<Loop.Carried> carried, Scope scope) {
    carried.forEach(value -> assign(value.current(), term(value.result(), scope), scope));
  }

  private void endIteration(List<Loop.Carried> carried, Scope scope) {
    carried.forEach(value -> assign(value.result(), term(value.next(), scope), scope));
  }

  private Term term(Expr expr, Scope scope) {
    if (expr.isKnownAtEntry() && !expr.isConstant()) {
      arguments.add(expr);
    } else if (expr.isVariable()) {
      variables.add(expr);
    } else if (!expr.isConstant() && !scope.has(expr)) {
      PureFunction function = expr.function();
      if (function != null && !routines.containsKey(function)) {
        routines.put(function, new Lowering(this).routine(function));
      }
      List<Term> operands = new ArrayList<>();
      expr.operands().forEach(operand -> operands.add(term(operand, scope)));
      Term term = new Term(expr, operands);
      boolean isLarge = term.depth() > DEEPEST_TERM || term.size() > LARGEST_TERM;
      return shared.contains(expr) || isLarge ? assigned(term, scope) : term;
    }
    return Term.leaf(expr);
  }

  private Term assigned(Term term, Scope scope) {
    if (!term.isLeaf()) {
      assign(term.node(), term, scope);
      scope.assigned().add(term.node());
    }
    return Term.leaf(term.node());
  }

  private void assign(Expr target, Term value, Scope scope) {
    variables.add(target);
    scope.steps().add(new Step.Assign(target, value));
  }

  private int number(Refusal why) {
    if (!faults.contains(why)) {
      faults.add(why);
    }
    return faults.indexOf(why) + 1;
  }
}
