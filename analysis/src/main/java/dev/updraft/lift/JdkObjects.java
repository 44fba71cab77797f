package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** What the JDK's own code needs of the JVM in order to compute with objects and arrays. */
final class JdkObjects {
  private static final String LIST = "java/util/ArrayList";
  private static final Set<String> ATOMICS =
      Set.of("java.util.concurrent.atomic.AtomicInteger", "java.util.concurrent.atomic.AtomicLong");

  private final NestBuilder builder;
  private final InlinedCall caller;
  private final FrameState frame;

  JdkObjects(NestBuilder builder, InlinedCall caller, FrameState frame) {
    this.builder = builder;
    this.caller = caller;
    this.frame = frame;
  }

  /** Lifts a call whose arguments have been popped, or says that its code is to be inlined. */
  boolean run(MethodInsnNode call, List<Expr> arguments) {
    if (call.name.equals("getClass") && call.desc.equals("()Ljava/lang/Class;")) {
      frame.push(builder.withEach(arguments.get(0), this::classObject));
    } else if (call.owner.startsWith("[") && call.name.equals("clone")) {
      frame.push(copyOf(arguments.get(0)));
    } else {
      return call.owner.equals("jdk/internal/misc/Unsafe")
          && arguments.size() > 2
          && builder.objects.isNew(arguments.get(1))
          && atomic(call.name, arguments);
    }
    return true;
  }

  /**
   * The value of a field. The array of a list ends at the list's size, so that its spare elements
   * do not count as nulls. The list's own code reads beyond that only to throw or to grow.
   */
  Expr trimmed(FieldInsnNode access, Expr holder, Expr value) {
    if (!access.owner.equals(LIST)
        || !access.name.equals("elementData")
        || !value.isKnownAtEntry()) {
      return value;
    }
    NodeKind.Member size =
        builder.world.field(caller.owner(), new FieldInsnNode(Opcodes.GETFIELD, LIST, "size", "I"));
    return builder.withEach(
        holder,
        list -> {
          Expr array =
              builder.objects.read(list, builder.world.field(caller.owner(), access), frame);
          Expr length = builder.pool.make(new NodeKind.Field(size), Kind.INT, List.of(list));
          Expr prefix = builder.pool.make(new NodeKind.Prefix(), Kind.REF, List.of(array, length));
          return builder.pool.named(prefix, array.toString());
        });
  }

  static Expr literal(Exprs pool, NodeKind.ClassRef type) {
    return pool.named(
        pool.make(new NodeKind.ClassLiteral(type), Kind.REF, List.of()), type.name() + ".class");
  }

  private Expr classObject(Expr object) {
    builder.objects.checkNotNull(object);
    return literal(
        builder.pool,
        builder
            .objects
            .classOf(object)
            .orElseThrow(
                () -> builder.refuse(Refusal.RECEIVER, "it asks for the class of " + object)));
  }

  private Expr copyOf(Expr array) {
    ArrayAccesses arrays = builder.arrays;
    Element element =
        arrays
            .element(array)
            .orElseThrow(() -> builder.refuse(Refusal.RECEIVER, "it clones an array of any type"));
    Expr length = arrays.length(array);
    Expr copy = builder.newArrays.allocate(element, length);
    builder.repeat(
        length,
        "clone",
        index ->
            arrays.store(copy, index, element, arrays.load(array, index, element, frame), frame));
    return copy;
  }

  /** No other thread can see an atomic that an iteration has made, so it is a plain field. */
  private boolean atomic(String name, List<Expr> arguments) {
    Expr object = arguments.get(1);
    NodeKind.ClassRef type = builder.objects.classOf(object).orElseThrow();
    boolean swaps = name.matches("compareAndSet(Int|Long)");
    if (!ATOMICS.contains(type.name()) || !(swaps || name.matches("get(Int|Long)Volatile"))) {
      return false;
    }
    NodeKind.Member field = builder.world.instanceFields(type).get(0);
    Expr old = builder.objects.read(object, field, frame);
    if (swaps) {
      Expr matches = old.equalTo(arguments.get(3));
      builder.objects.write(object, field, matches.choose(arguments.get(4), old), frame);
      frame.push(matches.choose(builder.pool.integer(1), builder.pool.integer(0)));
    } else {
      frame.push(old);
    }
    return true;
  }
}
