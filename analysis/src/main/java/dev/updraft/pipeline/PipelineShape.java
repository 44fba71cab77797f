package dev.updraft.pipeline;

import dev.updraft.ir.Arithmetic;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * What a pipeline does, without its data and its functions. It stands for a loop such as
 *
 * <pre>{@code
 * for (; i < to; i++) if (filter.test(i)) { total += mapper.applyAsLong(i); count++; }
 * }</pre>
 *
 * which is analysed but never run. Types are descriptors, with {@code L} for objects.
 */
public record PipelineShape(Input input, List<Stage> stages, Result result, char type) {
  // The slots of the loop's variables. A function for each stage, and one for the result, follow.
  public static final int INDEX = 0;
  public static final int END = 1;
  public static final int DATA = 2;
  public static final int FIRST = 3;
  public static final int VALUES = 4;
  public static final int KEPT = 5;
  public static final int COUNT = 6;
  public static final int TOTAL = 7;
  private static final int ELEMENT = 9;
  public static final int FUNCTIONS = 11;

  /** The JDK's methods that make a {@link Stage}. */
  public static final Set<String> STAGES =
      Set.of(
          "filter",
          "map",
          "mapToInt",
          "mapToLong",
          "mapToDouble",
          "mapToObj",
          "boxed",
          "asLongStream",
          "asDoubleStream");

  private static final String[] NAMES = {
    "i", "end", "source", "first", "values", "kept", "count", "total"
  };

  /** Where the elements come from. */
  public enum Input {
    RANGE('I'),
    /** A range of longs that all fit an int. */
    LONG_RANGE('J'),
    INTS('I'),
    LONGS('J'),
    DOUBLES('D'),
    OBJECTS('L'),
    LIST('L');

    public final char type;

    Input(char type) {
      this.type = type;
    }
  }

  /** What the loop does with each element that reaches its end. */
  public enum Result {
    SUM,
    MIN,
    MAX,
    COUNT,
    REDUCE,
    FOR_EACH,
    /** It ends with a count of 1 at the first element that passes a test. */
    FIRST_MATCH,
    /** The same for the first element that fails it. */
    FIRST_MISMATCH,
    /**
     * It counts the element, and adds it to the three numbers in which a sequential stream keeps a
     * sum of doubles: the sum, its compensation and the plain sum.
     */
    COMPENSATED_SUM,
    /** It stores the element in an array, and marks it as kept if there is a filter. */
    COLLECT
  }

  /** A stage without a function only widens or boxes. */
  public record Stage(boolean filters, boolean hasFunction, char from, char to) {
    public MethodInsnNode call() {
      String argument = "(" + descriptor(from) + ")";
      if (filters) {
        return callOf(word(from) + "Predicate", "test", argument + "Z");
      } else if (to == 'L') {
        return callOf(word(from) + "Function", "apply", argument + descriptor(to));
      }
      String name = from == to ? "UnaryOperator" : "To" + word(to) + "Function";
      return callOf(word(from) + name, "applyAs" + word(to), argument + to);
    }
  }

  public boolean filters() {
    return stages.stream().anyMatch(Stage::filters);
  }

  /** Whether the elements that reach its end are objects of its source, which need no storing. */
  public boolean onlySelectsObjects() {
    return input.type == 'L' && stages.stream().allMatch(Stage::filters);
  }

  /** The bits with which a search for the least or the greatest element of a type starts. */
  public static long neutral(Result result, char type) {
    boolean least = result == Result.MIN;
    return switch (type) {
      case 'I' -> least ? Integer.MAX_VALUE : Integer.MIN_VALUE;
      case 'J' -> least ? Long.MAX_VALUE : Long.MIN_VALUE;
      default -> Arithmetic.bits(least ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY);
    };
  }

  public int slots() {
    return FUNCTIONS + stages.size() + 1;
  }

  /** The call of the terminal operation's own function. */
  public MethodInsnNode lastCall() {
    if (result == Result.FIRST_MATCH || result == Result.FIRST_MISMATCH) {
      return new Stage(true, true, type, type).call();
    }
    return result == Result.REDUCE
        ? callOf(
            word(type) + "BinaryOperator", "applyAs" + word(type), "(" + type + type + ")" + type)
        : callOf(word(type) + "Consumer", "accept", "(" + descriptor(type) + ")V");
  }

  public MethodNode code() {
    String total = type == 'I' || type == 'L' ? "II" : String.valueOf(type);
    String object = descriptor('L');
    String parameters = "II" + object + "I" + object + object + "I" + total + "J";
    MethodNode method =
        new MethodNode(
            Opcodes.ACC_STATIC,
            "pipeline",
            "(" + parameters + object.repeat(stages.size() + 1) + ")V",
            null,
            null);
    method.maxLocals = slots();
    method.maxStack = 8;
    InstructionAdapter out = new InstructionAdapter(method);
    Label test = new Label();
    Label next = new Label();
    Label end = new Label();
    out.mark(test);
    out.visitLineNumber(1, test);
    out.load(INDEX, Type.INT_TYPE);
    out.load(END, Type.INT_TYPE);
    out.ificmpge(end);
    read(out);
    for (int i = 0; i < stages.size(); i++) {
      apply(out, i, next);
    }
    finish(out, next, end);
    out.mark(next);
    out.iinc(INDEX, 1);
    out.goTo(test);
    out.mark(end);
    // A loop leaves only the variables that are read after it.
    out.load(COUNT, Type.INT_TYPE);
    out.load(TOTAL, type == 'L' ? Type.INT_TYPE : typeOf(type));
    out.areturn(Type.VOID_TYPE);
    Label last = new Label();
    out.mark(last);
    for (int slot = 0; slot < slots(); slot++) {
      String name = slot < NAMES.length ? NAMES[slot] : slot < FUNCTIONS ? "element" : "function";
      out.visitLocalVariable(name, object, null, test, last, slot);
    }
    return method;
  }

  private void read(InstructionAdapter out) {
    Type element = typeOf(input.type);
    boolean isRange = input == Input.RANGE || input == Input.LONG_RANGE;
    if (!isRange) {
      out.load(DATA, typeOf('L'));
    }
    out.load(INDEX, Type.INT_TYPE);
    if (input == Input.LIST) {
      out.invokevirtual("java/util/ArrayList", "get", "(I)Ljava/lang/Object;", false);
    } else if (isRange) {
      out.cast(Type.INT_TYPE, element);
    } else {
      out.aload(element);
    }
    out.store(ELEMENT, element);
  }

  private void apply(InstructionAdapter out, int position, Label next) {
    Stage stage = stages.get(position);
    if (stage.hasFunction()) {
      out.load(FUNCTIONS + position, typeOf('L'));
      out.load(ELEMENT, typeOf(stage.from()));
      invoke(out, stage.call());
    } else if (stage.to() == 'L') {
      String box = "java/lang/" + (stage.from() == 'I' ? "Integer" : word(stage.from()));
      out.load(ELEMENT, typeOf(stage.from()));
      out.invokestatic(box, "valueOf", "(" + stage.from() + ")L" + box + ";", false);
    } else {
      out.load(ELEMENT, typeOf(stage.from()));
      out.cast(typeOf(stage.from()), typeOf(stage.to()));
    }
    if (stage.filters()) {
      out.ifeq(next);
    } else {
      out.store(ELEMENT, typeOf(stage.to()));
    }
  }

  private void finish(InstructionAdapter out, Label next, Label end) {
    Type element = typeOf(type);
    if (result == Result.REDUCE || result == Result.FOR_EACH) {
      out.load(FUNCTIONS + stages.size(), typeOf('L'));
    }
    switch (result) {
      case COUNT -> out.iinc(COUNT, 1);
      case FOR_EACH -> {
        out.load(ELEMENT, element);
        invoke(out, lastCall());
      }
      case FIRST_MATCH, FIRST_MISMATCH -> {
        out.load(FUNCTIONS + stages.size(), typeOf('L'));
        out.load(ELEMENT, element);
        invoke(out, lastCall());
        out.visitJumpInsn(result == Result.FIRST_MATCH ? Opcodes.IFEQ : Opcodes.IFNE, next);
        out.iinc(COUNT, 1);
        out.goTo(end);
      }
      case COMPENSATED_SUM -> addWithCompensation(out);
      case COLLECT -> {
        if (!onlySelectsObjects()) {
          slotOf(out, VALUES);
          out.load(ELEMENT, element);
          out.astore(element);
        }
        if (filters()) {
          slotOf(out, KEPT);
          out.iconst(1);
          out.astore(Type.BYTE_TYPE);
        }
      }
      case SUM, MIN, MAX, REDUCE -> accumulate(out, element);
    }
  }

  private void accumulate(InstructionAdapter out, Type element) {
    out.load(TOTAL, element);
    out.load(ELEMENT, element);
    if (result == Result.SUM) {
      out.add(element);
    } else if (result == Result.REDUCE) {
      invoke(out, lastCall());
    } else {
      out.invokestatic(
          "java/lang/Math",
          result == Result.MIN ? "min" : "max",
          "(" + type + type + ")" + type,
          false);
      out.iinc(COUNT, 1);
    }
    out.store(TOTAL, element);
  }

  private static void addWithCompensation(InstructionAdapter out) {
    out.load(VALUES, typeOf('L'));
    out.load(ELEMENT, Type.DOUBLE_TYPE);
    out.invokestatic("java/util/stream/Collectors", "sumWithCompensation", "([DD)[D", false);
    out.iconst(2);
    out.dup2();
    out.aload(Type.DOUBLE_TYPE);
    out.load(ELEMENT, Type.DOUBLE_TYPE);
    out.add(Type.DOUBLE_TYPE);
    out.astore(Type.DOUBLE_TYPE);
    out.iinc(COUNT, 1);
  }

  private static void slotOf(InstructionAdapter out, int array) {
    out.load(array, typeOf('L'));
    out.load(INDEX, Type.INT_TYPE);
    out.load(FIRST, Type.INT_TYPE);
    out.sub(Type.INT_TYPE);
  }

  private static void invoke(InstructionAdapter out, MethodInsnNode call) {
    out.invokeinterface(call.owner, call.name, call.desc);
  }

  private static MethodInsnNode callOf(String function, String name, String descriptor) {
    return new MethodInsnNode(
        Opcodes.INVOKEINTERFACE, "java/util/function/" + function, name, descriptor, true);
  }

  private static String word(char type) {
    return switch (type) {
      case 'I' -> "Int";
      case 'J' -> "Long";
      case 'D' -> "Double";
      default -> "";
    };
  }

  private static String descriptor(char type) {
    return type == 'L' ? "Ljava/lang/Object;" : String.valueOf(type);
  }

  private static Type typeOf(char type) {
    return Type.getType(descriptor(type));
  }
}
