package dev.updraft.lift;

import dev.updraft.flow.MethodFlow;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;

/** Inlines a call, for the receiver's class at entry. */
final class Inliner {
  private static final Set<String> BOXES =
      Set.of("Byte", "Character", "Short", "Integer", "Long", "Float", "Double");

  private final NestBuilder builder;
  private final InlinedCall caller;
  private final FrameState frame;

  Inliner(NestBuilder builder, InlinedCall caller, FrameState frame) {
    this.builder = builder;
    this.caller = caller;
    this.frame = frame;
  }

  void run(MethodInsnNode call) {
    boolean isStatic = call.getOpcode() == Opcodes.INVOKESTATIC;
    if (isStatic && (ArraySorts.liftStep(builder, caller, call, frame) || runsWithoutCode(call))) {
      return;
    }
    List<Expr> arguments = frame.pop(Type.getArgumentTypes(call.desc).length + (isStatic ? 0 : 1));
    if (!isStatic && arguments.get(0).isChoice()) {
      arguments.set(0, builder.withoutNulls(arguments.get(0)));
    }
    Closures.Closure closure = isStatic ? null : builder.closures.of(arguments.get(0));
    if (closure == null) {
      invoke(call, call, caller.owner(), arguments);
      return;
    }
    MethodInsnNode target =
        closure
            .target(call)
            .orElseThrow(() -> builder.refuse(Refusal.CALL, "it converts the values of a lambda"));
    builder.closures.cast(closure, arguments.subList(1, arguments.size()));
    closure.captured().forEach(frame::push);
    arguments.subList(1, arguments.size()).forEach(frame::push);
    if (target.getOpcode() != Opcodes.INVOKESTATIC || !runsWithoutCode(target)) {
      int count = closure.captured().size() + arguments.size() - 1;
      invoke(call, target, closure.host(), frame.pop(count));
    }
  }

  /** {@code at} is the instruction in the caller's code that leads to the call. */
  private void invoke(
      MethodInsnNode at, MethodInsnNode call, NodeKind.ClassRef from, List<Expr> arguments) {
    boolean isStatic = call.getOpcode() == Opcodes.INVOKESTATIC;
    if (ArraySorts.isSort(call) && at == call) {
      World.Method code = ArraySorts.code(builder, caller, call);
      List<Expr> range = ArraySorts.arguments(builder, arguments);
      if (!ArraySorts.sortByNetwork(builder, call, range, frame)) {
        inline(at, code, range);
      }
      return;
    }
    IntrinsicCall intrinsic = new IntrinsicCall(builder, from, call, arguments, frame);
    if (JdkIntrinsics.lift(intrinsic)
        || (at == call && builder.streams.lift(intrinsic, this))
        || (!isStatic && new JdkObjects(builder, caller, frame).run(call, arguments))) {
      return;
    }
    NodeKind.ClassRef receiver = null;
    if (call.getOpcode() == Opcodes.INVOKESPECIAL) {
      builder.withEach(arguments.get(0), builder.objects::checkNotNull);
    } else if (!isStatic && choosesBetweenClasses(arguments.get(0))) {
      invokeOnEachArm(at, call, from, arguments);
      return;
    } else if (!isStatic) {
      List<NodeKind.ClassRef> classes = classesOnPath(arguments.get(0));
      if (classes.size() > 1) {
        builder.classes.dispatch(
            arguments.get(0),
            builder.world.find(from, call.owner),
            frame,
            arm -> new Inliner(builder, caller, arm).invoke(at, call, from, arguments));
        return;
      }
      receiver = builder.objects.classOf(arguments.get(0)).orElse(null);
    }
    if (receiver != null && builder.appends.run(call, receiver, arguments, frame)) {
      return;
    }
    World.Method callee;
    try {
      callee = builder.world.callee(from, call, receiver);
    } catch (Refused refused) {
      throw builder.refuse(refused.refusal().reason(), refused.refusal().detail());
    }
    // No other thread can take the lock of an object that an iteration has made.
    if ((callee.flow().method().access & Opcodes.ACC_SYNCHRONIZED) != 0
        && (isStatic || !builder.values.hasIdentity(arguments.get(0)))) {
      String name = call.owner.substring(call.owner.lastIndexOf('/') + 1) + "." + call.name;
      throw builder.refuse(Refusal.SYNCHRONIZED, "it calls the synchronized method " + name);
    }
    String location = builder.location;
    MethodFlow flow =
        builder.prunedPaths.withoutTailCalls.computeIfAbsent(callee.flow(), TailCalls::removeFrom);
    inline(at, new World.Method(callee.owner(), flow), arguments);
    // A fault undoes the whole launch, so this check can come last. The objects of a large array
    // are then not searched for nulls unless the callee could be lifted.
    if (!isStatic
        && call.getOpcode() != Opcodes.INVOKESPECIAL
        && !arguments.get(0).isKnownAtEntry()) {
      builder.location = location;
      builder.withEach(arguments.get(0), builder.objects::checkNotNull);
    }
  }

  /** Lifts a call for both arms of a choice of receivers, and joins the frames that result. */
  private void invokeOnEachArm(
      MethodInsnNode at, MethodInsnNode call, NodeKind.ClassRef from, List<Expr> arguments) {
    Expr outer = builder.guard;
    Expr condition = arguments.get(0).operand(0);
    List<FrameState> arms = List.of(frame.copy(), frame.copy());
    for (int side = 1; side <= 2; side++) {
      List<Expr> own = new ArrayList<>(arguments);
      own.set(0, arguments.get(0).operand(side));
      builder.guard = outer.and(side == 1 ? condition : condition.not());
      new Inliner(builder, caller, arms.get(side - 1)).invoke(at, call, from, own);
    }
    builder.guard = outer;
    frame.become(arms.get(0).orElse(condition, arms.get(1)));
  }

  /**
   * Whether a receiver is one of two of the program's objects, which may differ in class. Longer
   * choices, as a factory method leaves them, would multiply the code of every call.
   */
  private boolean choosesBetweenClasses(Expr receiver) {
    if (!receiver.isChoice()) {
      return false;
    }
    Set<NodeKind.ClassRef> classes = new HashSet<>();
    for (Expr arm : receiver.operands().subList(1, 3)) {
      if (ArrayAccesses.isOnPath(arm)) {
        classes.addAll(builder.classes.of(arm));
      } else if (arm.isKnownAtEntry()) {
        builder.objects.classOf(arm).ifPresent(classes::add);
      } else {
        return false;
      }
    }
    return classes.size() > 1;
  }

  private List<NodeKind.ClassRef> classesOnPath(Expr receiver) {
    return ArrayAccesses.isOnPath(receiver) ? builder.classes.of(receiver) : List.of();
  }

  private boolean runsWithoutCode(MethodInsnNode call) {
    // The code of one of StrictMath's functions takes in that of the others.
    Optional<Op> op =
        Intrinsics.of(call.owner, call.name, call.desc)
            .filter(one -> builder.prunedPaths.root != null || !Intrinsics.isStrict(one));
    if (op.isPresent()) {
      InstructionLifter.operate(builder, op.get(), frame);
      builder.world.definition(op.get()).ifPresent(code -> builder.pool.define(op.get(), code));
    } else if (call.owner.equals("java/lang/Thread") && call.name.equals("currentThread")) {
      frame.push(builder.pool.make(new NodeKind.CurrentThread(), Kind.REF, List.of()));
    } else if (call.owner.equals("java/lang/System") && call.name.equals("arraycopy")) {
      ArrayCopy.lift(builder, frame);
    } else if (call.owner.equals("java/lang/System") && call.desc.equals("()J")) {
      frame.push(builder.clock.read(call.name.equals("nanoTime")));
    } else if (isBoxing(call)) {

      NodeKind.ClassRef type = builder.world.find(caller.owner(), call.owner);
      Expr value = frame.pop();
      Expr box = builder.objects.allocate(type, frame);
      builder.objects.write(box, builder.world.instanceFields(type).get(0), value, frame);
      if (value.kind().isInteger()) {
        builder.values.cached(box);
      }
      frame.push(box);
    } else {
      return false;
    }
    if (!call.owner.equals("java/lang/Thread")) {
      builder.world.requireUnaltered(caller.owner(), call.owner);
    }
    return true;
  }

  private static boolean isBoxing(MethodInsnNode call) {
    return call.name.equals("valueOf")
        && call.desc.charAt(2) == ')'
        && call.owner.startsWith("java/lang/")
        && BOXES.contains(call.owner.substring("java/lang/".length()));
  }

  private void inline(MethodInsnNode call, World.Method callee, List<Expr> arguments) {
    String location = builder.location;
    int sort = Type.getReturnType(call.desc).getSort();
    FrameState end;
    try {
      InlinedCall inlined = caller.call(builder, call, callee, arguments);
      Optional<Expr> value =
          builder.prunedPaths.makesFunctions && sort != Type.VOID && sort < Type.ARRAY
              ? builder.functions.call(builder, inlined, arguments)
              : Optional.empty();
      if (value.isPresent()) {
        frame.push(DeepValues.limit(builder, value.get(), frame));
        return;
      }
      end = liftBody(inlined, arguments);
    } catch (Refused refused) {
      builder.location = location;
      throw withCallSite(call, callee, refused);
    }
    if (sort != Type.VOID) {
      frame.push(end.pop());
    }
  }

  /** Inlines code that stands for a part of a call, and returns the frame with which it ends. */
  FrameState inlineForValues(MethodInsnNode at, World.Method code, List<Expr> arguments) {
    return liftBody(caller.call(builder, at, code, arguments), arguments);
  }

  private FrameState liftBody(InlinedCall inlined, List<Expr> arguments) {
    Expr guard = builder.guard;
    FrameState end =
        BlockLifter.ofMethod(
            builder, inlined, new Edge(guard, inlined.start(arguments, frame.fields)));
    builder.guard = guard;
    frame.fields.putAll(end.fields);
    return end;
  }

  /** Users know the method of the JDK that they call, and not what it does inside. */
  private Refused withCallSite(MethodInsnNode call, World.Method callee, Refused refused) {
    String reason = refused.refusal().reason();
    if (!callee.flow().owner().startsWith("java/")
        || reason.equals(Refusal.EXCEPTION)
        || reason.equals(Refusal.TOO_LARGE)) {
      return refused;
    }
    String owner = call.owner.substring(call.owner.lastIndexOf('/') + 1);
    return builder.refuse(Refusal.CALL, "it calls " + owner + "." + call.name);
  }
}
