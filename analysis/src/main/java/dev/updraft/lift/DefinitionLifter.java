package dev.updraft.lift;

import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Definition;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Memory;
import dev.updraft.ir.PureFunction;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.objectweb.asm.Type;

/**
 * Lifts a static method that computes a double from doubles, such as {@code StrictMath.exp}, into
 * one expression. The method must give the same result whenever it is called, because its static
 * fields and tables are read once, here. A path with a loop is left out.
 */
public final class DefinitionLifter {
  private static final int MOST_ATTEMPTS = 200;
  private static final int LONGEST_TABLE = 64;

  private final Exprs pool = new Exprs();
  private final World world;
  private final Map<Memory, List<Expr>> arrays = new HashMap<>();

  /** What each expression of the method is in terms of its parameters alone. */
  private final Map<Expr, Expr> resolved = new HashMap<>();

  private Expr isLeftOut = pool.truth(false);

  private DefinitionLifter(World world) {
    this.world = world;
  }

  /** Throws {@link Refused} if no path can be lifted. The world must have values. */
  public static Definition lift(World.Method method, World world) {
    PrunedPaths pruned = new PrunedPaths(null, false, false);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      try {
        return new DefinitionLifter(world).attempt(new InlinedCall(method), pruned);
      } catch (PrunedPaths.Retry retry) {
        // The next attempt leaves out the path that this one has failed at.
      }
    }
    throw Refused.tooLarge("too many paths of a function that it calls cannot be offloaded");
  }

  private Definition attempt(InlinedCall call, PrunedPaths pruned) {
    NestBuilder builder = new NestBuilder(pool, world, pruned);
    List<Expr> parameters =
        Stream.generate(() -> pool.variable(Kind.DOUBLE))
            .limit(Type.getArgumentCount(call.flow().method().desc))
            .toList();
    Edge start = new Edge(builder.guard, call.start(parameters, Map.of()));
    Expr result = BlockLifter.ofMethod(builder, call, start).pop();
    builder.body.forEach(this::run);
    Expr value = isLeftOut.choose(result.like(Definition.LEFT_OUT), resolve(result));
    return new Definition(new PureFunction(call.name(), parameters, value), !isLeftOut.isFalse());
  }

  private void run(Statement statement) {
    Expr guard = resolve(statement.guard());
    if (statement instanceof Fault) {
      isLeftOut = isLeftOut.or(guard);
    } else if (statement instanceof Access access) {
      run(access.check());
      List<Expr> elements = arrays.computeIfAbsent(access.memory(), this::elements);
      Expr index = resolve(access.subscripts().get(0));
      if (access.isLoad()) {
        Expr value = elements.get(0);
        for (int i = 1; i < elements.size(); i++) {
          value = index.equalTo(index.like(i)).choose(elements.get(i), value);
        }
        resolved.put(access.value(), value);
      } else if (access.memory().storage() == Memory.Storage.PRIVATE) {
        for (int i = 0; i < elements.size(); i++) {
          Expr stores = guard.and(index.equalTo(index.like(i)));
          elements.set(i, stores.choose(resolve(access.value()), elements.get(i)));
        }
      } else {
        throw new Refused(Refusal.CALL, "it calls a function that stores to " + access.origin());
      }
    } else if (!(statement instanceof Clear)) {
      throw new Refused(Refusal.CALL, "it calls a function that copies or fills an array");
    }
  }

  /** Without loops, each new array is made once, and so starts with zeros. */
  private List<Expr> elements(Memory array) {
    long length = resolve(array.extents().get(0)).bits();
    if (array.extents().size() > 1 || length < 1 || length > LONGEST_TABLE) {
      throw Refused.tooLarge("a function that it calls has the table " + array.name());
    }
    Kind kind = array.element().kind();
    List<Expr> elements = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      elements.add(
          array.storage() == Memory.Storage.PRIVATE
              ? pool.constant(kind, 0)
              : resolve(pool.item(kind, array.root(), pool.integer(i))));
    }
    return elements;
  }

  private Expr resolve(Expr expr) {
    Expr result = resolved.get(expr);
    if (result == null) {
      result =
          expr.isKnownAtEntry() && !expr.isConstant()
              ? expr.like(world.value(expr).orElseThrow())
              : pool.make(
                  expr.nodeKind(),
                  expr.kind(),
                  expr.operands().stream().map(this::resolve).toList());
      resolved.put(expr, result);
    }
    return result;
  }
}
