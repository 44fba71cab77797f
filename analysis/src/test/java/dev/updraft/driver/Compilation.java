package dev.updraft.driver;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import dev.updraft.bind.Binding;
import dev.updraft.clauses.Clauses;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Fault;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Pass;
import dev.updraft.ir.Printable;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.lift.InitialValues;
import dev.updraft.lift.Iterations;
import dev.updraft.lift.World;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.KernelBuilder;
import dev.updraft.schedule.ScheduleThresholds;
import dev.updraft.schedule.Scheduler;
import dev.updraft.schedule.SizeClass;
import dev.updraft.schedule.Target;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;

/** Compiles the first loop of a static method for some arguments, and keeps each pass's result. */
public final class Compilation {
  private final Map<Pass, Printable> results = new LinkedHashMap<>();
  private final TestWorld world;
  private final LoopCompiler.Request request;
  private final Verdict verdict;

  public Compilation(
      Class<?> owner, String name, Promises promises, Iterations iterations, Object... arguments) {
    world = new TestWorld(arguments);
    World.Method method = world.method(owner, name);
    NaturalLoop loop = method.flow().loops().get(0);
    LoopBoundary boundary = LoopBoundary.of(method.flow(), loop).orElseThrow();
    request =
        new LoopCompiler.Request(
            method, loop, boundary, promises, iterations, Exprs.MOST_EXPRESSIONS);
    verdict = new LoopCompiler(results::put).compile(request, world);
  }

  public static Compilation of(Class<?> owner, String name, Object... arguments) {
    return new Compilation(owner, name, Promises.NONE, Iterations.ALL, arguments);
  }

  /** The passes that ran, in their order. */
  public List<Pass> passes() {
    return List.copyOf(results.keySet());
  }

  /** The result of the last run of a pass. */
  public Printable after(Pass pass) {
    return Objects.requireNonNull(results.get(pass), verdict::toString);
  }

  /**
   * The text after a pass, without the checks that a counter does not wrap around. Nearly every
   * loop has them, they are long, and {@code TripCountTest} covers them.
   */
  public String ir(Pass pass) {
    Printable result = after(pass);
    if (result instanceof Nest nest) {
      result = withoutWrapChecks(nest);
    } else if (result instanceof Plan plan && plan.restructuring() == null) {
      List<Phase> phases =
          plan.phases().stream()
              .map(
                  phase ->
                      new Phase(phase.root(), withoutWrapChecks(phase.body()), phase.candidates()))
              .toList();
      result =
          new Plan(
              withoutWrapChecks(plan.nest()),
              plan.reductions(),
              plan.scratch(),
              phases,
              plan.promises());
    }
    return result.toText();
  }

  public Plan plan() {
    return assertInstanceOf(Verdict.Planned.class, verdict, verdict::toString).plan();
  }

  /** Why the loop stays, as {@code reason: detail}, with N for each line number. */
  public String refusal() {
    Refusal why = assertInstanceOf(Verdict.Stays.class, verdict).why();
    return why.reason() + ": " + why.detail().replaceAll("line \\d+", "line N");
  }

  /** The values at the loop's entry. */
  ToLongFunction<Expr> values() {
    return world;
  }

  public Binding bind() {
    return Binding.of(plan(), world);
  }

  /** Schedules the plan for a large device, and keeps the results of those passes too. */
  public List<Kernel> kernels(boolean gpu) {
    Binding binding = bind();
    Target target = new Target(gpu, 132, 1024, 48 << 10, ScheduleThresholds.DEFAULT);
    SizeClass sizes = SizeClass.of(plan(), binding, target.thresholds());
    return new KernelBuilder(plan(), binding.variant(), results::put)
        .kernels(Scheduler.choose(plan(), binding.variant(), sizes, MathMode.EXACT, target));
  }

  /** The data clauses that the feedback prints. */
  public String clauses() {
    Exprs pool = plan().root().counter().pool();
    return Clauses.of(plan(), new InitialValues(request.method().flow(), request.loop(), pool));
  }

  private static Nest withoutWrapChecks(Nest nest) {
    return new Nest(
        Statements.all(withoutWrapChecks(List.copyOf(nest.preconditions())), Fault.class),
        nest.root().withBody(withoutWrapChecks(nest.root().body())),
        nest.exits(),
        nest.memories());
  }

  private static List<Statement> withoutWrapChecks(List<Statement> body) {
    return Statements.rewrite(
        body,
        statement ->
            statement instanceof Fault fault && fault.why().reason().equals(Refusal.NOT_COUNTED)
                ? List.of()
                : List.of(statement));
  }
}
