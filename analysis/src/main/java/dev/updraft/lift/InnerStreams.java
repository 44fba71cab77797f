package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Statement;
import dev.updraft.pipeline.PipelineShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FieldInsnNode;

/**
 * Streams that an iteration makes and uses up, as in
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) norms[i] = Arrays.stream(rows[i]).map(x -> x * x).sum();
 * }</pre>
 *
 * A stream is only a record of its source and stages, until {@link StreamTerminals} makes an inner
 * loop of it. It must be sequential, unless it only has {@code forEach} in a peeled iteration.
 */
final class InnerStreams {
  private static final String PACKAGE = "java/util/stream/";
  private static final String LIST = "java/util/ArrayList";

  /**
   * A stream that has not been used yet.
   *
   * @param data the array or the list; null for a range
   * @param functions one for each stage; null for a stage that only widens
   * @param scope the body of the loop that made it. An inner loop would use it up again and again
   */
  record Unused(
      PipelineShape.Input input,
      Expr data,
      Expr from,
      Expr to,
      List<PipelineShape.Stage> stages,
      List<Expr> functions,
      List<Statement> scope) {
    char type() {
      return stages.isEmpty() ? input.type : stages.get(stages.size() - 1).to();
    }
  }

  private final NestBuilder builder;
  private final Map<Expr, Unused> unused = new HashMap<>();

  /** One thread may run all of such a stream in order, which is how it is lifted. */
  private final Set<Expr> parallel = new HashSet<>();

  InnerStreams(NestBuilder builder) {
    this.builder = builder;
  }

  /** Lifts a call whose arguments have been popped, or says that it is none of these. */
  boolean lift(IntrinsicCall call, Inliner inliner) {
    if (!call.method().desc.contains(")L" + PACKAGE) && !call.owner().startsWith(PACKAGE)) {
      return false;
    }
    Unused stream = call.isStatic() ? null : unused.remove(call.argument(0));
    @SuppressWarnings("ReferenceEquality")
    boolean isInOtherLoop = stream != null && stream.scope != builder.body;
    if (isInOtherLoop) {
      throw call.unsupported();
    } else if (stream != null && call.name().equals("parallel") && builder.prunedPaths.peels) {
      builder.world.usesOtherThreads();
      parallel.add(call.argument(0));
      unused.put(call.argument(0), stream);
      return call.returns(call.argument(0));
    } else if (stream != null && parallel.contains(call.argument(0)) && !isForEach(call)) {
      throw call.unsupported();
    } else if (stream != null && !PipelineShape.STAGES.contains(call.name())) {
      new StreamTerminals(call, inliner, stream).lift();
      return true;
    }
    Unused next = stream == null ? source(call) : withStage(stream, call);
    if (next == null && call.owner().startsWith(PACKAGE) && !call.owner().endsWith("/Collectors")) {
      throw call.unsupported();
    } else if (next == null) {
      return false;
    }
    builder.requireInlining();
    builder.world.requireUnaltered(call.from(), call.returnType().getInternalName());
    Expr reference = builder.pool.named(builder.pool.variable(Kind.REF), "a stream");
    unused.put(reference, next);
    return call.returns(reference);
  }

  /** Any other operation of a parallel stream may group its elements in another way. */
  private static boolean isForEach(IntrinsicCall call) {
    return call.name().startsWith("forEach");
  }

  /** A function that a stream is given, which the JDK refuses at once if it is null. */
  static Expr function(NestBuilder builder, Expr function) {
    return builder.closures.of(function) != null
        ? function
        : builder.withEach(function, builder.objects::checkNotNull);
  }

  private @Nullable Unused source(IntrinsicCall call) {
    boolean ofStreams = call.isStatic() && call.owner().startsWith(PACKAGE);
    if (ofStreams && call.owner().endsWith("/IntStream") && call.name().startsWith("range")) {
      Expr to = call.argument(1);
      if (call.name().equals("rangeClosed")) {
        builder.fault(
            builder.guard.and(to.equalTo(to.like(Integer.MAX_VALUE))),
            call.unsupported().refusal());
        to = to.plus(1);
      }
      return source(PipelineShape.Input.RANGE, nothing(), call.argument(0), to);
    }
    if (ofStreams && call.owner().endsWith("/LongStream") && call.name().equals("range")) {
      return source(PipelineShape.Input.LONG_RANGE, nothing(), asInt(call, 0), asInt(call, 1));
    }
    boolean ofArrays = call.owner().equals("java/util/Arrays") && call.name().equals("stream");
    if (call.method().desc.startsWith("([")
        && (ofArrays || (ofStreams && call.name().equals("of")))) {
      return ofArray(call);
    }
    return !call.isStatic() && call.name().equals("stream") && call.arguments().size() == 1
        ? ofList(call)
        : null;
  }

  private Expr asInt(IntrinsicCall call, int argument) {
    Expr wide = call.argument(argument);
    Expr narrow = wide.as(Kind.INT);
    builder.fault(
        builder.guard.and(narrow.as(Kind.LONG).equalTo(wide).not()), call.unsupported().refusal());
    return narrow;
  }

  private Unused ofArray(IntrinsicCall call) {
    PipelineShape.Input input =
        switch (call.method().desc.charAt(2)) {
          case 'I' -> PipelineShape.Input.INTS;
          case 'J' -> PipelineShape.Input.LONGS;
          case 'D' -> PipelineShape.Input.DOUBLES;
          default -> PipelineShape.Input.OBJECTS;
        };
    Expr array = call.argument(0);
    Expr length = builder.newTuples.length(array);
    if (call.arguments().size() == 1) {
      return source(input, array, length.like(0), length);
    }
    Expr from = call.argument(1);
    Expr to = call.argument(2);
    builder.requireRange(from, to, length, "Arrays.stream");
    return source(input, array, from, to);
  }

  private @Nullable Unused ofList(IntrinsicCall call) {
    Expr list = call.argument(0);
    if (builder.objects.isNew(list)
        || !builder.objects.classOf(list).equals(Optional.of(call.find(LIST)))) {
      return null;
    }
    FieldInsnNode access = new FieldInsnNode(Opcodes.GETFIELD, LIST, "size", "I");
    builder.appends.accessed(access, list);
    Expr size =
        builder.objects.read(list, builder.world.field(call.find(LIST), access), call.frame());
    return source(PipelineShape.Input.LIST, list, size.like(0), size);
  }

  private Unused source(PipelineShape.Input input, Expr data, Expr from, Expr to) {
    return new Unused(input, data, from, to, List.of(), List.of(), builder.body);
  }

  private Unused withStage(Unused stream, IntrinsicCall call) {
    String result = call.returnType().getInternalName().substring(PACKAGE.length());
    char to =
        switch (result) {
          case "IntStream" -> 'I';
          case "LongStream" -> 'J';
          case "DoubleStream" -> 'D';
          default -> 'L';
        };
    boolean hasFunction = call.arguments().size() > 1;
    List<PipelineShape.Stage> stages = new ArrayList<>(stream.stages);
    stages.add(
        new PipelineShape.Stage(call.name().equals("filter"), hasFunction, stream.type(), to));
    List<Expr> functions = new ArrayList<>(stream.functions);
    functions.add(hasFunction ? function(builder, call.argument(1)) : nothing());
    return new Unused(
        stream.input,
        stream.data,
        stream.from,
        stream.to,
        List.copyOf(stages),
        functions,
        stream.scope);
  }

  private Expr nothing() {
    return builder.pool.constant(Kind.REF, 0);
  }
}
