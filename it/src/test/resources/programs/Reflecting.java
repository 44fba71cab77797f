import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Answers "work" by running loops in classes of every kind, and else with what reflection shows. */
public class Reflecting {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Note {
    String value() default "none";
  }

  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER})
  @interface Typed {
    int value();
  }

  sealed interface Shape permits Stats, Pair, TypedPair {
    static void run(@Note("shape") final int[] values) {
      for (int i = 0; i < values.length; i++) values[i] += i;
    }
  }

  @Note("class")
  static final class Stats<@Typed(1) T extends @Typed(2) Number> implements Shape, Serializable {
    static final long LIMIT = 1L << 40;
    @Note("field") @Typed(3) List<@Typed(4) T> seen;

    Stats(String name, @Note("weight") final int weight) {}

    Stats(long total) {}

    @Deprecated
    @Note
    static @Typed(5) long run(@Note("values") int @Typed(6) [] values, String... unused)
        throws @Typed(7) IllegalStateException {
      IntUnaryOperator twice = x -> 2 * x;
      long sum = 0;
      for (int i = 0; i < values.length; i++) sum += values[i];
      return twice.applyAsInt((int) sum);
    }

    void run(@Typed(8) Stats<T> this, double other) {}

    void run(char third) {}

    class Inner {
      Inner(@Note("inner") int first) {}

      static void run(int[] values) {
        for (int i = 0; i < values.length; i++) values[i] *= 3;
      }
    }
  }

  record Pair<T>(@Note("left") int left, List<T> right) implements Shape {
    Pair {}

    static void run(int[] values) {
      for (int i = 0; i < values.length; i++) values[i] ^= 5;
    }
  }

  record TypedPair(@Typed(9) int left, @Note List<@Typed(10) String> right) implements Shape {
    static void run(int[] values) {
      for (int i = 0; i < values.length; i++) values[i] -= new TypedPair(i, null).left;
    }

    static void again(int[] values) {
      for (int i = 0; i < values.length; i++) values[i] += 70_000;
    }
  }

  enum Mode {
    ONE("one");

    Mode(@Note("label") String label) {}

    static void run(int[] values) {
      for (int i = 0; i < values.length; i++) values[i]++;
    }
  }

  static long solve(int[] values) {
    Shape.run(values);
    Stats.Inner.run(values);
    Pair.run(values);
    TypedPair.run(values);
    TypedPair.again(values);
    Mode.run(values);
    return Stats.run(values) + new TypedPair(1, List.of("x")).toString().length();
  }

  public static void main(String[] args) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      List<Object> shown = new ArrayList<>();
      if (line.equals("work")) {
        shown.add(solve(new int[5000]));
      } else {
        for (Class<?> type : Reflecting.class.getNestMembers()) describe(type, shown);
      }
      System.out.println(Arrays.deepToString(shown.toArray()));
    }
  }

  static void describe(Class<?> type, List<Object> shown) {
    ObjectStreamClass stream = ObjectStreamClass.lookup(type);
    add(shown, type.toGenericString(), stream == null ? 0 : stream.getSerialVersionUID());
    add(shown, type.getAnnotations(), type.getAnnotatedInterfaces(), type.getDeclaredClasses());
    add(shown, type.getPermittedSubclasses(), type.getDeclaringClass(), type.getEnumConstants());
    for (var variable : type.getTypeParameters()) {
      add(shown, variable.getAnnotations(), variable.getAnnotatedBounds());
    }
    for (RecordComponent part : type.isRecord() ? type.getRecordComponents() : new RecordComponent[0]) {
      add(shown, part, part.getGenericSignature(), part.getAnnotations(), part.getAnnotatedType());
    }
    for (Field field : type.getDeclaredFields()) {
      add(shown, field.toGenericString(), field.getAnnotations(), field.getAnnotatedType());
    }
    List<Executable> members = new ArrayList<>(List.of(type.getDeclaredConstructors()));
    members.addAll(List.of(type.getDeclaredMethods()));
    for (Executable member : members) {
      add(shown, member.toGenericString(), member.getModifiers(), member.getAnnotations());
      add(shown, member.getAnnotatedReturnType(), member.getAnnotatedReceiverType());
      add(shown, member.getAnnotatedExceptionTypes(), member.getParameterAnnotations());
      add(shown, member instanceof Method method ? method.getDefaultValue() : null, "");
      for (Parameter one : member.getParameters()) {
        add(shown, one, one.isNamePresent(), one.getModifiers(), one.getAnnotatedType());
      }
    }
  }

  static void add(List<Object> shown, Object... facts) {
    shown.add(facts);
  }
}
