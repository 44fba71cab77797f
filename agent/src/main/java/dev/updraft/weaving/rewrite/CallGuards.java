package dev.updraft.weaving.rewrite;

import dev.updraft.escape.JdkArrayMethod;
import dev.updraft.weaving.hooks.BufferCopy;
import dev.updraft.weaving.hooks.BufferCopyPoint;
import dev.updraft.weaving.hooks.BulkAccess;
import dev.updraft.weaving.hooks.Bytecodes;
import dev.updraft.weaving.hooks.CallPoint;
import dev.updraft.weaving.hooks.CallResolver;
import dev.updraft.weaving.hooks.HookPoint;
import dev.updraft.weaving.hooks.JdkCallPoint;
import dev.updraft.weaving.hooks.JdkCalls;
import dev.updraft.weaving.hooks.JdkCalls.Effect;
import dev.updraft.weaving.hooks.LambdaPoint;
import dev.updraft.weaving.hooks.LoopPoint;
import dev.updraft.weaving.hooks.ProgramCallPoint;
import dev.updraft.weaving.hooks.StreamPoint;
import dev.updraft.weaving.hooks.TaskPoint;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Guards calls. The call itself stays where it is. */
final class CallGuards {
  private final MethodBody body;
  private final MarkedCalls marked;
  private final boolean guardsData;

  CallGuards(MethodBody body, MarkedCalls marked, boolean guardsData) {
    this.body = body;
    this.marked = marked;
    this.guardsData = guardsData;
  }

  /** Whether a call is likely to run a method of the program's, and so to lead to its loops. */
  static boolean mayRunProgram(MethodInsnNode call) {
    return !JdkCalls.isJdk(call.owner)
        || TaskPoint.handsOverWork(call)
        || call.owner.startsWith("java/util/function/")
        || call.owner.equals("java/lang/Runnable")
        || call.owner.equals("java/util/concurrent/Callable");
  }

  void guard(MethodInsnNode call) {
    if (TaskPoint.handsOverWork(call)) {
      tasks(call);
    }
    JdkArrayMethod bulk = BulkAccess.kindOf(call);
    BufferCopy copy = BufferCopy.of(call);
    if (StreamPoint.isStreamLoop(call)) {
      stream(call);
    } else if (guardsData && bulk != null) {
      bulk(call, bulk);
    } else if (guardsData && copy != null) {
      bufferCopy(call, copy);
    } else if (guardsData || mayRunProgram(call)) {
      other(call);
    }
  }

  void guard(InvokeDynamicInsnNode call) {
    Effect effect = JdkCalls.effect(call);
    if (guardsData && effect != Effect.NONE) {
      String callee = effect == Effect.NONE_IF_INERT ? "toString" : call.name;
      general(call, call.desc, false, new JdkCallPoint(body.site(call), effect, callee), effect);
    }
    if (JdkCalls.makesLambda(call)) {
      int point = body.add(new LambdaPoint(body.site(call)));
      body.after(call, body.snippet(call).op(Opcodes.DUP).call("lambda", point));
    }
  }

  private void other(MethodInsnNode call) {
    CallResolver.Call named = CallResolver.Call.of(call);
    Effect effect = JdkCalls.effect(call, body.owner.superName);
    boolean onArray = call.owner.startsWith("[");
    boolean mayBeOurs = !JdkCalls.isJdk(call.owner) || (named.isVirtual() && !onArray);
    if (effect == Effect.UNKNOWN && mayBeOurs) {
      if (guardsData && named.isVirtual() && JdkCalls.mayBeSearchOfSet(call)) {
        CallPoint search = new JdkCallPoint(body.site(call), Effect.SEARCHES, named.toString());
        general(call, call.desc, true, search, Effect.SEARCHES);
      }
      LoopPoint loop = body.enclosingLoop(call);
      CallPoint point =
          new ProgramCallPoint(
              body.site(call),
              named,
              loop,
              marked.mayRunMarked(call),
              body.isBeforeSuper(call),
              endsInLambda(call));
      general(call, call.desc, named.isVirtual(), point, effect);
      if (loop != null) {
        loop.markContainsGate();
      }
    } else if (effect != Effect.NONE) {
      CallPoint point = new JdkCallPoint(body.site(call), effect, named.toString());
      general(call, call.desc, named.isVirtual(), point, effect);
    }
  }

  /** Whether the last argument of a call is a lambda that has just been made. */
  private boolean endsInLambda(MethodInsnNode call) {
    int before = body.position(call) - 1;
    while (before >= 0 && body.original[before].getOpcode() < 0) {
      before--;
    }
    return before >= 0
        && body.original[before] instanceof InvokeDynamicInsnNode dynamic
        && JdkCalls.makesLambda(dynamic);
  }

  private void general(
      AbstractInsnNode call, String descriptor, boolean virtual, CallPoint point, Effect effect) {
    Type[] types = Type.getArgumentTypes(descriptor);
    boolean anyReference = effect != Effect.UNKNOWN && effect != Effect.CAPTURES;
    boolean[] watched = new boolean[types.length];
    int first = virtual ? 0 : types.length;
    boolean onArray = call instanceof MethodInsnNode named && named.owner.startsWith("[");
    boolean mayEscape = onArray;
    for (int i = types.length - 1; i >= 0; i--) {
      boolean mayBeArray = Bytecodes.mayBeArrayOfNumbers(types[i]);
      watched[i] = guardsData && (mayBeArray || (anyReference && types[i].getSort() >= Type.ARRAY));
      first = watched[i] ? Math.min(first, i) : first;
      mayEscape |= mayBeArray;
    }
    int index = body.add(point);
    Arguments arguments = new Arguments(call, types, first);
    Snippet code = arguments.spill();
    if (effect != Effect.CAPTURES) {
      code.op(virtual ? Opcodes.DUP : Opcodes.ACONST_NULL)
          .call(point instanceof ProgramCallPoint ? "callProgram" : "call", index);
    }
    if (onArray) {
      code.op(Opcodes.DUP).call("argument", index);
    }
    for (int i = first; i < types.length; i++) {
      arguments.load(code, i);
      if (watched[i]) {
        code.op(Opcodes.DUP).call("argument", index);
      }
    }
    body.before(call, code);
    // The loop itself finds out what a callee of the program's does with its arguments.
    note(call, point, mayEscape && !(point instanceof ProgramCallPoint));
  }

  private void bulk(MethodInsnNode call, JdkArrayMethod kind) {
    int point = body.pointAt(call);
    Type[] types = Type.getArgumentTypes(call.desc);
    Arguments arguments = new Arguments(call, types, 0);
    Snippet code = arguments.spill();
    switch (kind) {
      case ARRAYCOPY -> {
        arguments.load(code, 0, 1, 2, 3, 0, 1, 2, 3, 4).call("arraycopy", point);
      }
      case FILL -> {
        arguments.load(code, 0, 1).toBits(types[1]).call("fill", point);
        arguments.load(code.add(cast(types[0])), 1);
      }
      case FILL_RANGE -> {
        arguments.load(code, 0, 1, 0, 1, 2, 3).toBits(types[3]).call("fillRange", point);
        arguments.load(code, 3);
      }
      case CLONE -> code.op(Opcodes.DUP).number(0).call("beforeCopy", point);
      case COPY_OF -> arguments.load(code, 0, 1, 0).number(0).call("beforeCopy", point);
      case COPY_OF_RANGE -> arguments.load(code, 0, 1, 2, 0, 1).call("beforeCopy", point);
      case SORT, QUERY -> throw new IllegalArgumentException(kind + " has no device counterpart");
    }
    body.before(call, code);
    if (Type.getReturnType(call.desc).getSort() != Type.VOID) {
      body.after(call, body.snippet(call).op(Opcodes.DUP).context().call("afterCopy"));
    }
    note(call, body.points.get(point), true);
  }

  private void bufferCopy(MethodInsnNode call, BufferCopy copy) {
    HookPoint point = new BufferCopyPoint(body.site(call), copy, call);
    Type[] types = Type.getArgumentTypes(call.desc);
    Arguments arguments = new Arguments(call, types, 0);
    Snippet code = arguments.spill();
    if (copy.segment() == BufferCopy.ABSENT) {
      code.op(Opcodes.DUP);
    } else {
      arguments.load(code, copy.segment());
    }
    for (int position : new int[] {copy.index(), copy.array(), copy.from(), copy.count()}) {
      if (position == BufferCopy.ABSENT) {
        code.number(0);
      } else {
        arguments.load(code, position);
      }
    }
    code.call("bufferCopy", body.add(point));
    for (int i = 0; i < types.length; i++) {
      arguments.load(code, i);
    }
    body.before(call, code);
    note(call, point, true);
  }

  private void tasks(MethodInsnNode call) {
    int index = body.add(new TaskPoint(body.site(call)));
    Type[] types = Type.getArgumentTypes(call.desc);
    Arguments arguments = new Arguments(call, types, 0);
    Snippet code = arguments.spill();
    if (types.length == 0) {
      code.op(Opcodes.DUP).call("task", index);
    }
    for (int i = 0; i < types.length; i++) {
      arguments.load(code, i);
      if (TaskPoint.mayBeWork(types[i])) {
        code.op(Opcodes.DUP).call("task", index);
      }
    }
    body.before(call, code);
    LoopPoint loop = body.enclosingLoop(call);
    if (loop != null) {
      loop.markContainsGate();
    }
  }

  private void stream(MethodInsnNode call) {
    LoopPoint loop = body.enclosingLoop(call);
    HookPoint point = new StreamPoint(body.site(call), call, loop);
    int index = body.add(point);
    Snippet code;
    if (call.getOpcode() == Opcodes.INVOKESTATIC) {
      Type[] types = Type.getArgumentTypes(call.desc);
      Arguments arguments = new Arguments(call, types, 1);
      code = arguments.load(arguments.spill(), 1).call("setAll", index).add(cast(types[0]));
      arguments.load(code.op(Opcodes.DUP), 1).context().call("generator").add(cast(types[1]));
    } else if (StreamPoint.isForEachOfList(call)) {
      code = body.snippet(call).op(Opcodes.DUP2).call("forEach", index);
      code.op(Opcodes.SWAP).op(Opcodes.POP).add(cast(Type.getArgumentTypes(call.desc)[0]));
    } else if (call.name.equals("reduce") && Type.getArgumentCount(call.desc) == 2) {
      Type[] types = Type.getArgumentTypes(call.desc);
      Arguments arguments = new Arguments(call, types, 0);
      code = arguments.load(arguments.spill().op(Opcodes.DUP), 1, 0).toBits(types[0]);
      arguments.load(code.call("reduce", index).fromBits(types[0]), 1);
    } else if (call.desc.startsWith("()")) {
      code = body.snippet(call).op(Opcodes.DUP).op(Opcodes.ACONST_NULL).call("terminal", index);
    } else {
      code = body.snippet(call).op(Opcodes.DUP2).call("terminal", index);
    }
    body.before(call, code);
    body.after(call, body.snippet(call).context().call("afterStream"));
    note(call, point, true);
    if (loop != null) {
      loop.markContainsGate();
    }
  }

  private void note(AbstractInsnNode call, HookPoint point, boolean mayEscape) {
    LoopPoint loop = body.enclosingLoop(call);
    if (loop != null) {
      loop.add(point);
      if (mayEscape) {
        loop.markMayEscape();
      }
    }
  }

  private static TypeInsnNode cast(Type type) {
    return new TypeInsnNode(Opcodes.CHECKCAST, type.getInternalName());
  }

  /**
   * Moves a call's arguments, from one position on, into spare locals, so that a guard can read
   * them.
   */
  private final class Arguments {
    private final AbstractInsnNode call;
    private final Type[] types;
    private final int first;
    private final int[] slots;

    Arguments(AbstractInsnNode call, Type[] types, int first) {
      this.call = call;
      this.types = types;
      this.first = first;
      this.slots = new int[types.length];
      int slot = body.spillSlot();
      for (int i = first; i < types.length; i++) {
        slots[i] = slot;
        slot += types[i].getSize();
      }
    }

    Snippet spill() {
      Snippet code = body.snippet(call);
      for (int i = types.length - 1; i >= first; i--) {
        code.store(types[i], slots[i]);
      }
      return code;
    }

    Snippet load(Snippet code, int... positions) {
      for (int position : positions) {
        code.load(types[position], slots[position]);
      }
      return code;
    }
  }
}
