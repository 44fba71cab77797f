package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * A call of one of the {@link JdkIntrinsics}, and the means to read the JDK's objects that it gets.
 *
 * @param from the class whose code makes the call
 * @param arguments the receiver first, if there is one
 */
record IntrinsicCall(
    NestBuilder builder,
    NodeKind.ClassRef from,
    MethodInsnNode method,
    List<Expr> arguments,
    FrameState frame) {

  String owner() {
    return method.owner;
  }

  String name() {
    return method.name;
  }

  Exprs pool() {
    return builder.pool;
  }

  boolean isStatic() {
    return method.getOpcode() == Opcodes.INVOKESTATIC;
  }

  Expr argument(int index) {
    return arguments.get(index);
  }

  /** The declared type of an argument. */
  Type type(int index) {
    int parameter = isStatic() ? index : index - 1;
    return parameter < 0
        ? Type.getObjectType(method.owner)
        : Type.getArgumentTypes(method.desc)[parameter];
  }

  /** Whether the name of an argument's declared class ends so. */
  boolean takes(int index, String simpleName) {
    return index < arguments.size() && type(index).getClassName().endsWith(simpleName);
  }

  Type returnType() {
    return Type.getReturnType(method.desc);
  }

  /** Ends the call with a value, which a method that returns nothing drops. */
  boolean returns(Expr value) {
    if (returnType().getSort() != Type.VOID) {
      frame.push(
          value.kind() == Kind.BOOL ? value.choose(pool().integer(1), pool().integer(0)) : value);
    }
    return true;
  }

  Refused unsupported() {
    String simpleName = method.owner.substring(method.owner.lastIndexOf('/') + 1);
    return builder.refuse(Refusal.CALL, "it calls " + simpleName + "." + method.name);
  }

  NodeKind.ClassRef find(String internalName) {
    return builder.world.find(from, internalName);
  }

  /** The class of an object, which must be the same one in every iteration. */
  NodeKind.ClassRef classOf(Expr object) {
    builder.requireKnown(object);
    return builder.objects.classOf(object).orElseThrow(() -> needsProgram(object));
  }

  /** The value of a number that is known at entry, and on which the nest then depends. */
  long valueOf(Expr number) {
    if (!number.isKnownAtEntry()) {
      builder.unrolling.consider(number);
      throw builder.refuse(Refusal.CALL, number + " varies, and " + name() + " needs a constant");
    }
    return number.isConstant()
        ? number.bits()
        : builder.world.value(number).orElseThrow(() -> needsProgram(number));
  }

  /** A field of an object that is the same in every iteration. */
  Expr field(Expr object, String name) {
    return builder.objects.read(object, member(object, name), frame);
  }

  /** The declaration of such a field. */
  NodeKind.Member member(Expr object, String name) {
    NodeKind.ClassRef type = classOf(object);
    return builder.world.instanceFields(type).stream()
        .filter(field -> field.name().equals(name))
        .findFirst()
        .orElseThrow(() -> builder.refuse(Refusal.CALL, type.name() + " has no " + name + " here"));
  }

  /** A static field, or empty if this JDK's class has none of the name. */
  Optional<Expr> staticField(NodeKind.ClassRef type, String name) {
    return builder.world.staticFields(type).stream()
        .filter(field -> field.name().equals(name))
        .findFirst()
        .map(this::read);
  }

  /**
   * The name of the constant of a class that a reference equals, as {@code ADD} for an operator.
   */
  String constantName(Expr reference, NodeKind.ClassRef holder) {
    builder.requireKnown(reference);
    ToLongFunction<Expr> sample = builder.world.sample().orElseThrow(() -> needsProgram(reference));
    List<NodeKind.Member> fields = builder.world.staticFields(holder);
    if (reference.nodeKind() instanceof NodeKind.Field own && fields.contains(own.member())) {
      return own.member().name();
    }
    for (NodeKind.Member field : fields) {
      if (field.kind() == Kind.REF && field.isFinal()) {
        Expr same = reference.equalTo(read(field));
        if (sample.applyAsLong(same) != 0 && builder.holds(same, true)) {
          return field.name();
        }
      }
    }
    throw builder.refuse(Refusal.CALL, reference + " is none of the constants of " + holder.name());
  }

  boolean isBigEndian(Expr byteOrder) {
    return constantName(byteOrder, find("java/nio/ByteOrder")).equals("BIG_ENDIAN");
  }

  /** Runs an action under a further condition. */
  <T> T where(Expr condition, Supplier<T> action) {
    Expr outer = builder.guard;
    builder.guard = outer.and(condition);
    T result = action.get();
    builder.guard = outer;
    return result;
  }

  /** Adds an inner loop that runs a body for each of so many elements. */
  void repeat(Expr count, Consumer<Expr> body) {
    Expr guard = builder.guard;
    List<Statement> outer = builder.body;
    Expr counter = pool().variable(Kind.INT);
    builder.guard = guard.like(1);
    builder.body = new ArrayList<>();
    body.accept(counter);
    Expr trips = pool().apply(Op.MAX, count, count.like(0));
    Origin origin = new Origin(name(), "");
    outer.add(new Loop(guard, counter, trips, guard.like(1), List.of(), builder.body, origin));
    builder.body = outer;
    builder.guard = guard;
  }

  /** Where a range of so many elements does not lie within a size. */
  static Expr exceeds(Expr start, Expr count, Expr size) {
    Expr zero = start.like(0);
    return start.below(zero).or(count.below(zero)).or(size.minus(count).below(start));
  }

  private Expr read(NodeKind.Member field) {
    return pool().make(new NodeKind.Field(field), field.kind(), List.of());
  }

  private Refused needsProgram(Expr value) {
    return builder.refuse(Refusal.RECEIVER, "it calls " + name() + ", which depends on " + value);
  }
}
