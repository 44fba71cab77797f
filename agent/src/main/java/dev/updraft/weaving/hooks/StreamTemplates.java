package dev.updraft.weaving.hooks;

import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.pipeline.PipelineShape;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopSite;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** The loops that the JDK's streams and {@code setAll} stand for, as code to analyse. */
final class StreamTemplates {
  /** The slot of each loop's counter. */
  static final int COUNTER = 0;

  private static final int SLOTS = 3;

  private StreamTemplates() {}

  /**
   * These loops are analysed but never run. Each loop's counter is a parameter, so that its slot is
   * known.
   */
  static final class Loops {
    private Loops() {}

    static void forEach(int i, int to, IntConsumer action) {
      for (; i < to; i++) {
        action.accept(i);
      }
    }

    static void setInts(int i, int[] array, IntUnaryOperator generator) {
      for (; i < array.length; i++) {
        array[i] = generator.applyAsInt(i);
      }
    }

    static void setLongs(int i, long[] array, IntToLongFunction generator) {
      for (; i < array.length; i++) {
        array[i] = generator.applyAsLong(i);
      }
    }

    static void setObjects(int i, Object[] array, IntFunction<?> generator) {
      for (; i < array.length; i++) {
        array[i] = generator.apply(i);
      }
    }

    static void setDoubles(int i, double[] array, IntToDoubleFunction generator) {
      for (; i < array.length; i++) {
        array[i] = generator.applyAsDouble(i);
      }
    }
  }

  static LiveValues forEachValues(int from, int to, Object action) {
    LiveValues values = new LiveValues(SLOTS);
    values.setBits(0, from);
    values.setBits(1, to);
    values.setReference(2, action);
    return values;
  }

  static LiveValues setAllValues(Object array, Object generator) {
    LiveValues values = new LiveValues(SLOTS);
    values.setReference(1, array);
    values.setReference(2, generator);
    return values;
  }

  /** The name of the loop that these values are for. */
  static String choose(LiveValues values) {
    Object array = values.reference(1);
    if (array == null) {
      return "forEach";
    }
    if (array instanceof int[]) {
      return "setInts";
    } else if (array instanceof Object[]) {
      return "setObjects";
    }
    return array instanceof long[] ? "setLongs" : "setDoubles";
  }

  /** The call that the loop for these values makes in each iteration. */
  static CallResolver.Call callOf(LiveValues values) {
    String functions = "java/util/function/";
    int opcode = Opcodes.INVOKEINTERFACE;
    return switch (choose(values)) {
      case "forEach" -> new CallResolver.Call(opcode, functions + "IntConsumer", "accept", "(I)V");
      case "setInts" ->
          new CallResolver.Call(opcode, functions + "IntUnaryOperator", "applyAsInt", "(I)I");
      case "setObjects" ->
          new CallResolver.Call(
              opcode, functions + "IntFunction", "apply", "(I)Ljava/lang/Object;");
      case "setLongs" ->
          new CallResolver.Call(opcode, functions + "IntToLongFunction", "applyAsLong", "(I)J");
      default ->
          new CallResolver.Call(opcode, functions + "IntToDoubleFunction", "applyAsDouble", "(I)D");
    };
  }

  /** {@code template} is as in a {@link StreamLoop}. */
  static LoopSite site(Classes classes, Object template, String name, boolean inAnyOrder) {
    MethodNode method =
        template instanceof PipelineShape shape ? shape.code() : code(classes, (String) template);

    // Messages are to give the program's line, not one of this file.
    String last = name.substring(name.lastIndexOf(':') + 1);
    for (var instruction : method.instructions) {
      if (instruction instanceof LineNumberNode number) {
        number.line = last.matches("\\d+") ? Integer.parseInt(last) : 0;
      }
    }
    MethodFlow flow = MethodFlow.of(Type.getInternalName(Loops.class), method);
    NaturalLoop loop = flow.loops().get(0);
    LoopBoundary boundary = LoopBoundary.of(flow, loop).orElseThrow();
    return new LoopSite(name, flow, loop, boundary, Loops.class, false, inAnyOrder);
  }

  private static MethodNode code(Classes classes, String template) {
    MethodNode original = classes.methods(Loops.class, template::equals).get(0).method();
    MethodNode method = new MethodNode(original.access, template, original.desc, null, null);
    synchronized (original) {
      original.accept(method);
    }
    return method;
  }
}
