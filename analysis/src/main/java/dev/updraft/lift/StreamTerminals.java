package dev.updraft.lift;

import dev.updraft.flow.MethodFlow;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.pipeline.PipelineShape;
import dev.updraft.pipeline.PipelineShape.Result;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** The terminal operation of one of the {@link InnerStreams}, as an inner loop. */
final class StreamTerminals {
  private static final String COLLECTORS = "java/util/stream/Collectors";

  /** What the loop leaves. */
  private record Totals(Expr count, Expr total) {}

  private final IntrinsicCall call;
  private final Inliner inliner;
  private final InnerStreams.Unused stream;
  private final NestBuilder builder;
  private final Exprs pool;
  private final Kind kind;
  private final Expr nothing;

  StreamTerminals(IntrinsicCall call, Inliner inliner, InnerStreams.Unused stream) {
    this.call = call;
    this.inliner = inliner;
    this.stream = stream;
    this.builder = call.builder();
    this.pool = builder.pool;
    this.kind = stream.type() == 'L' ? Kind.INT : Kind.ofDescriptor(stream.type());
    this.nothing = pool.constant(Kind.REF, 0);
  }

  /** Pushes the result, or refuses an operation that it does not know. */
  void lift() {
    Expr zero = pool.constant(kind, 0);
    call.returns(
        switch (call.name()) {
          case "forEach", "forEachOrdered" -> run(Result.FOR_EACH, zero, nothing).count;
          case "anyMatch" -> run(Result.FIRST_MATCH, zero, nothing).count;
          case "noneMatch" -> isZero(run(Result.FIRST_MATCH, zero, nothing).count);
          case "allMatch" -> isZero(run(Result.FIRST_MISMATCH, zero, nothing).count);
          case "count" -> count();
          default -> ofNumbers(zero);
        });
  }

  private Expr ofNumbers(Expr zero) {
    if (stream.type() == 'L') {
      throw call.unsupported();
    }
    if (kind == Kind.DOUBLE && List.of("sum", "average").contains(call.name())) {
      return compensatedSum();
    } else if (call.name().equals("reduce") && call.arguments().size() == 3) {
      return run(Result.REDUCE, call.argument(1), nothing).total;
    }
    return switch (call.name()) {
      case "sum" -> run(Result.SUM, zero, nothing).total;
      case "min" -> extreme(Result.MIN);
      case "max" -> extreme(Result.MAX);
      case "toArray" -> toArray();
      default -> throw call.unsupported();
    };
  }

  /** Without a filter the JDK knows the count, and runs no stage at all. */
  private Expr count() {
    if (stream.stages().stream().noneMatch(PipelineShape.Stage::filters)) {
      Expr size = stream.to().as(Kind.LONG).minus(stream.from().as(Kind.LONG));
      return pool.apply(Op.MAX, size, size.like(0));
    }
    return run(Result.COUNT, pool.constant(kind, 0), nothing).count.as(Kind.LONG);
  }

  private Expr toArray() {
    if (stream.stages().stream().anyMatch(PipelineShape.Stage::filters)) {
      throw call.unsupported();
    }
    // The length of a backward range could wrap around to a short one.
    builder.fault(
        builder.guard.and(stream.to().below(stream.from())), call.unsupported().refusal());
    Expr array =
        builder.newArrays.allocate(
            Element.ofDescriptor(stream.type()), stream.to().minus(stream.from()));
    run(Result.COLLECT, pool.constant(kind, 0), array);
    return array;
  }

  /** The JDK's own methods add the elements and finish the sum. */
  private Expr compensatedSum() {
    Expr parts = builder.newArrays.allocate(Element.DOUBLE, pool.integer(3));
    Expr count = run(Result.COMPENSATED_SUM, pool.constant(kind, 0), parts).count;
    MethodInsnNode finish =
        new MethodInsnNode(Opcodes.INVOKESTATIC, COLLECTORS, "computeFinalSum", "([D)D");
    World.Method code = builder.world.callee(call.find(COLLECTORS), finish, null);
    Expr sum = inliner.inlineForValues(call.method(), code, List.of(parts)).pop();
    return call.name().equals("sum")
        ? sum
        : optional(new Totals(count, pool.apply(Op.DIV, sum, pool.apply(Op.TO_DOUBLE, count))));
  }

  private Expr extreme(Result which) {
    Expr neutral = pool.constant(kind, PipelineShape.neutral(which, stream.type()));
    return optional(run(which, neutral, nothing));
  }

  /** An {@code OptionalInt} or the like. It has no identity, since the JDK shares the empty one. */
  private Expr optional(Totals totals) {
    NodeKind.ClassRef type = call.find(call.returnType().getInternalName());
    Expr object = builder.objects.allocate(type, call.frame());
    Expr isEmpty = isZero(totals.count);
    for (NodeKind.Member field : builder.world.instanceFields(type)) {
      Expr value = field.descriptor().equals("Z") ? pool.integer(1) : totals.total;
      builder.objects.write(object, field, isEmpty.choose(value.like(0), value), call.frame());
    }
    builder.values.cached(object);
    return object;
  }

  private static Expr isZero(Expr count) {
    return count.equalTo(count.like(0));
  }

  /**
   * Adds the loop.
   *
   * @param start the first value of the total
   * @param values the array that the loop stores to, or null
   */
  private Totals run(Result result, Expr start, Expr values) {
    PipelineShape shape = new PipelineShape(stream.input(), stream.stages(), result, stream.type());
    Expr zero = pool.integer(0);
    List<Expr> slots =
        new ArrayList<>(
            List.of(
                stream.from(),
                stream.to(),
                stream.data(),
                stream.from(),
                values,
                nothing,
                zero,
                start));
    // The total and the element have two slots each.
    for (int used = start.kind().slots();
        used < PipelineShape.FUNCTIONS - PipelineShape.TOTAL;
        used++) {
      slots.add(zero);
    }
    slots.addAll(stream.functions());
    int last = call.arguments().size() - 1;
    slots.add(last == 0 ? nothing : InnerStreams.function(builder, call.argument(last)));
    MethodFlow flow = builder.prunedPaths.pipelines.computeIfAbsent(shape, StreamTerminals::flowOf);
    FrameState end =
        inliner.inlineForValues(
            call.method(), new World.Method(call.find(COLLECTORS), flow), slots);
    Expr total = end.pop();
    return new Totals(end.pop(), total);
  }

  private static MethodFlow flowOf(PipelineShape shape) {
    MethodNode code = shape.code();
    for (AbstractInsnNode node : code.instructions) {
      if (node instanceof LineNumberNode number) {
        number.line = 0;
      }
    }
    return MethodFlow.of("Stream", code);
  }
}
