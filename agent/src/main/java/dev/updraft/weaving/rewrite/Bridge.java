package dev.updraft.weaving.rewrite;

import dev.updraft.support.StackHeadroom;
import dev.updraft.weaving.hooks.CallHooks;
import dev.updraft.weaving.hooks.Hooks;
import dev.updraft.weaving.hooks.LoopHooks;
import dev.updraft.weaving.hooks.MethodEntry;
import dev.updraft.weaving.hooks.RegionSwitches;
import dev.updraft.weaving.hooks.Thresholds;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The one class of the agent that the application sees. It lies in {@code java.lang}, which every
 * loader and every module can reach, and forwards each call to {@link Hooks}, {@link CallHooks} or
 * {@link LoopHooks} through a subclass in the agent's own loader.
 *
 * <p>The tests that usually end a call early are written into the bridge itself. HotSpot obeys its
 * annotations for inlining only in the JDK's classes, and without them a large method would make a
 * real call for each guard.
 */
final class Bridge {
  static final String FRONT = "java/lang/UpdraftBridge";
  private static final String BACK = "dev/updraft/weaving/rewrite/BridgeToHooks";
  private static final String FRONT_TYPE = "L" + FRONT + ";";
  private static final String TARGET = "target";
  private static final String SWITCHES = "switches";
  static final String THRESHOLDS = "thresholds";
  static final String LOOP_SWITCHES = "loopSwitches";
  static final String TABLE = "[Ljava/lang/Object;";
  private static final String CONSTRUCTOR = "(" + TABLE + TABLE + "[" + TABLE + ")V";
  private static final int PUBLIC_STATIC = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC;
  private static final Map<String, Hook> HOOKS = hooks();

  /** The hooks that have nothing to do until some region has begun to track an array. */
  private static final Set<String> DATA_GUARDS =
      Set.of(
          "read",
          "write",
          "readArray",
          "writeArray",
          "barrier",
          "unwind",
          "call",
          "bufferCopy",
          "storeField",
          "storeElement",
          "argument",
          "result");

  /** The JIT may inline these. The others would make a method's machine code too large. */
  private static final Set<String> INLINED = Set.of("expects", "isBusy");

  private static volatile boolean defined;

  /** Woven code uses the descriptor {@code asCalled}. */
  private record Hook(String owner, String descriptor, String asCalled) {}

  private Bridge() {}

  static MethodInsnNode call(String hook) {
    String descriptor =
        switch (hook) {
          case "enterLoop" -> BridgeChecks.ENTER_LOOP;
          case "span" -> BridgeChecks.SPAN;
          case "isOn" -> BridgeChecks.IS_ON;
          case "isPlain" -> BridgeChecks.IS_PLAIN;
          default -> named(hook).asCalled();
        };
    return new MethodInsnNode(Opcodes.INVOKESTATIC, FRONT, hook, descriptor, false);
  }

  /**
   * The descriptor that woven code uses. If a hook's last parameter takes the switches, the bridge
   * supplies it.
   */
  private static String asCalled(String descriptor) {
    return descriptor.replace(TABLE + ")", ")");
  }

  /** Defines the bridge, once. This must happen before any woven code runs. */
  static void define(MethodHandles.Lookup trusted) {
    if (defined) {
      return;
    }
    byte[] front = front();
    byte[] back = back();
    synchronized (Bridge.class) {
      if (!defined) {
        try {
          // The first call of a hook may come with too little stack for these initialisers.
          for (Class<?> type :
              List.of(
                  Hooks.class,
                  CallHooks.class,
                  LoopHooks.class,
                  MethodEntry.class,
                  StackHeadroom.class)) {
            trusted.ensureInitialized(type);
          }
          trusted.in(Object.class).defineClass(front);
          MethodHandles.lookup()
              .defineClass(back)
              .getConstructor(Object[].class, Object[].class, Object[][].class)
              .newInstance(RegionSwitches.table(), Thresholds.pages(), Thresholds.switches());
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(e);
        }
        defined = true;
      }
    }
  }

  private static Map<String, Hook> hooks() {
    Map<String, Hook> hooks = new HashMap<>();
    for (Class<?> owner : List.of(Hooks.class, CallHooks.class, LoopHooks.class)) {
      for (Method hook : owner.getDeclaredMethods()) {
        if (Modifier.isPublic(hook.getModifiers())) {
          String descriptor = Type.getMethodDescriptor(hook);
          hooks.put(
              hook.getName(),
              new Hook(Type.getInternalName(owner), descriptor, asCalled(descriptor)));
        }
      }
    }
    return hooks;
  }

  static String descriptorOf(String hook) {
    return named(hook).descriptor();
  }

  private static Hook named(String hook) {
    return Objects.requireNonNull(HOOKS.get(hook));
  }

  private static byte[] front() {
    ClassWriter writer = start(FRONT, "java/lang/Object", Opcodes.ACC_ABSTRACT);
    stable(writer, TARGET, FRONT_TYPE);
    stable(writer, SWITCHES, TABLE);
    stable(writer, THRESHOLDS, TABLE);
    stable(writer, LOOP_SWITCHES, "[" + TABLE);
    MethodVisitor constructor =
        constructor(writer, "java/lang/Object", "()V", Opcodes.ACC_PROTECTED);
    constructor.visitVarInsn(Opcodes.ALOAD, 1);
    constructor.visitFieldInsn(Opcodes.PUTSTATIC, FRONT, SWITCHES, TABLE);
    constructor.visitVarInsn(Opcodes.ALOAD, 2);
    constructor.visitFieldInsn(Opcodes.PUTSTATIC, FRONT, THRESHOLDS, TABLE);
    constructor.visitVarInsn(Opcodes.ALOAD, 3);
    constructor.visitFieldInsn(Opcodes.PUTSTATIC, FRONT, LOOP_SWITCHES, "[" + TABLE);
    constructor.visitVarInsn(Opcodes.ALOAD, 0);
    constructor.visitFieldInsn(Opcodes.PUTSTATIC, FRONT, TARGET, FRONT_TYPE);
    finish(constructor, "()V");
    BridgeReceivers.declareViews(writer);
    BridgeChecks.span(writer);
    BridgeChecks.isOn(writer);
    BridgeChecks.isPlain(writer);
    BridgeChecks.enterLoop(writer);
    for (Map.Entry<String, Hook> hook : HOOKS.entrySet()) {
      String name = hook.getKey();
      String descriptor = hook.getValue().descriptor();
      writer.visitMethod(
          Opcodes.ACC_PROTECTED | Opcodes.ACC_ABSTRACT, name + "$", descriptor, null, null);
      int context = contextSlot(descriptor);
      forward(writer, context < 0 ? name : name + "InContext", name, descriptor);
      if (context >= 0) {
        skipWithoutContext(writer, name, descriptor, context);
      }
    }
    return writer.toByteArray();
  }

  /**
   * The slot of a hook's context, if the bridge can skip the hook when that is null because it
   * returns nothing or false. For other hooks it is -1.
   */
  private static int contextSlot(String descriptor) {
    int slots = (Type.getArgumentsAndReturnSizes(descriptor) >> 2) - 1;
    if (descriptor.endsWith("Object;)V")) {
      return slots - 1;
    }
    return descriptor.endsWith("Object;I)V") || descriptor.endsWith("Object;I)Z") ? slots - 2 : -1;
  }

  private static void forward(ClassWriter writer, String name, String hook, String descriptor) {
    String called = named(hook).asCalled();
    MethodVisitor code = writer.visitMethod(PUBLIC_STATIC, name, called, null, null);
    if (!INLINED.contains(hook)) {
      annotate(code, "DontInline");
    }
    code.visitFieldInsn(Opcodes.GETSTATIC, FRONT, TARGET, FRONT_TYPE);
    loadArguments(code, called, 0);
    if (!called.equals(descriptor)) {
      code.visitFieldInsn(Opcodes.GETSTATIC, FRONT, SWITCHES, TABLE);
    }
    code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, FRONT, hook + "$", descriptor, false);
    finish(code, descriptor);
  }

  private static void skipWithoutContext(
      ClassWriter writer, String hook, String descriptor, int context) {
    MethodVisitor code = inlined(writer, hook, descriptor);
    Label end = new Label();
    if (DATA_GUARDS.contains(hook)) {
      BridgeChecks.jumpUnlessGuarding(code, end);
    }
    code.visitVarInsn(Opcodes.ALOAD, context);
    code.visitJumpInsn(Opcodes.IFNULL, end);
    if (hook.equals("callProgram")) {
      BridgeReceivers.replaceByClass(code, descriptor);
    }
    loadArguments(code, descriptor, 0);
    code.visitMethodInsn(Opcodes.INVOKESTATIC, FRONT, hook + "InContext", descriptor, false);
    if (descriptor.endsWith("Z")) {
      code.visitInsn(Opcodes.IRETURN);
      code.visitLabel(end);
      code.visitInsn(Opcodes.ICONST_0);
    } else {
      code.visitLabel(end);
    }
    finish(code, descriptor);
  }

  /**
   * Starts a method that C2 inlines and C1 calls. C1 would run out of registers in a large method
   * with many hooks, which would then be interpreted until C2 has compiled it. C1 inlines no method
   * that holds a {@code jsr}, so one stands here, where it is never reached.
   */
  static MethodVisitor inlined(ClassWriter writer, String name, String descriptor) {
    MethodVisitor code = writer.visitMethod(PUBLIC_STATIC, name, descriptor, null, null);
    annotate(code, "ForceInline");
    Label start = new Label();
    Label subroutine = new Label();
    code.visitJumpInsn(Opcodes.GOTO, start);
    code.visitJumpInsn(Opcodes.JSR, subroutine);
    code.visitLabel(start);
    return new MethodVisitor(Opcodes.ASM9, code) {
      @Override
      public void visitMaxs(int stack, int locals) {
        int free = Type.getArgumentsAndReturnSizes(descriptor) >> 2;
        super.visitLabel(subroutine);
        super.visitVarInsn(Opcodes.ASTORE, free);
        super.visitVarInsn(Opcodes.RET, free);
        super.visitMaxs(stack, locals);
      }
    };
  }

  private static void annotate(MethodVisitor code, String annotation) {
    code.visitAnnotation("Ljdk/internal/vm/annotation/" + annotation + ";", true).visitEnd();
  }

  private static byte[] back() {
    ClassWriter writer = start(BACK, FRONT, Opcodes.ACC_FINAL);
    finish(constructor(writer, FRONT, CONSTRUCTOR, Opcodes.ACC_PUBLIC), "()V");
    for (Map.Entry<String, Hook> hook : HOOKS.entrySet()) {
      String descriptor = hook.getValue().descriptor();
      MethodVisitor code =
          writer.visitMethod(Opcodes.ACC_PROTECTED, hook.getKey() + "$", descriptor, null, null);
      loadArguments(code, descriptor, 1);
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC, hook.getValue().owner(), hook.getKey(), descriptor, false);
      finish(code, descriptor);
    }
    return writer.toByteArray();
  }

  /** Starts a class of version 49, which is the last that needs no stack map frames. */
  private static ClassWriter start(String name, String parent, int access) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(Opcodes.V1_5, Opcodes.ACC_PUBLIC | access, name, null, parent, null);
    return writer;
  }

  /**
   * Declares a {@code @Stable} field. The JIT treats its value, and the elements of an array in it,
   * as constants.
   */
  private static void stable(ClassWriter writer, String name, String type) {
    writer
        .visitField(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC, name, type, null, null)
        .visitAnnotation("Ljdk/internal/vm/annotation/Stable;", true)
        .visitEnd();
  }

  private static MethodVisitor constructor(
      ClassWriter writer, String parent, String ofParent, int access) {
    MethodVisitor code = writer.visitMethod(access, "<init>", CONSTRUCTOR, null, null);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    loadArguments(code, ofParent, 1);
    code.visitMethodInsn(Opcodes.INVOKESPECIAL, parent, "<init>", ofParent, false);
    return code;
  }

  static void loadArguments(MethodVisitor code, String descriptor, int firstSlot) {
    int slot = firstSlot;
    for (Type argument : Type.getArgumentTypes(descriptor)) {
      code.visitVarInsn(argument.getOpcode(Opcodes.ILOAD), slot);
      slot += argument.getSize();
    }
  }

  static void finish(MethodVisitor code, String descriptor) {
    code.visitInsn(Type.getReturnType(descriptor).getOpcode(Opcodes.IRETURN));
    code.visitMaxs(0, 0);
  }
}
