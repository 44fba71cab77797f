package dev.updraft.tools.packaging;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** Each kind of lambda, record method and sort that the build rewrites. */
public final class Idioms implements Supplier<List<Object>> {
  private record All(
      boolean z, byte b, char c, short s, int i, long j, float f, double d, String text) {
    static All of(double d, String text) {
      return new All(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, -0f, d, text);
    }
  }

  private record Empty() {}

  private interface Greeter {
    default Supplier<String> greeting(long count) {
      return () -> name() + count;
    }

    private String name() {
      return "greeter";
    }
  }

  private final List<Object> results = new ArrayList<>();

  @Override
  public List<Object> get() {
    lambdas(5_000_000_000L, 0.5);
    records();
    sorts();
    return results;
  }

  private void lambdas(long wide, double real) {
    IntToDoubleFunction capturing = i -> i * real + wide + results.size();
    ToLongFunction<String> widened = String::length;
    ToDoubleFunction<Integer> unboxed = Math::sqrt;
    Function<Character, Integer> character = Idioms::twice;
    ToLongFunction<List<Integer>> generic = Collections::max;
    BiFunction<String, Integer, Object> boxed = String::charAt;
    Function<String, StringBuilder> constructor = StringBuilder::new;
    IntFunction<int[]> array = int[]::new;
    Consumer<Object> bound = results::add;
    LongConsumer discarding = Math::abs;
    discarding.accept(wide);
    List.of(
            capturing.applyAsDouble(3),
            widened.applyAsLong("four"),
            unboxed.applyAsDouble(9),
            character.apply('a'),
            generic.applyAsLong(List.of(1, 2)),
            boxed.apply("abc", 1),
            constructor.apply("new").toString(),
            array.apply(3).length,
            new Greeter() {}.greeting(wide).get(),
            constant() == constant())
        .forEach(bound);
  }

  private void records() {
    List<Object> values =
        Arrays.asList(
            All.of(Double.NaN, "a"),
            All.of(Double.NaN, "a"),
            All.of(0.0, null),
            All.of(-0.0, null),
            new Empty(),
            new Empty());
    for (Object one : values) {
      results.add(one.hashCode());
      results.add(one.equals(null));
      values.forEach(other -> results.add(one.equals(other)));
    }
  }

  private void sorts() {
    Comparator<String> byLength = Comparator.comparingInt(String::length);
    List<String> words = List.of("ccc", "b", "aa", "a", "bb", "b");
    ArrayList<String> list = new ArrayList<>(words);
    list.sort(byLength);
    results.add(List.copyOf(list));
    Collections.sort(list);
    results.add(list);
    String[] array = words.toArray(new String[0]);
    Arrays.sort(array, byLength.reversed());
    results.add(List.of(array));
    results.add(words.stream().sorted().toList());
    results.add(words.stream().sorted(byLength).toList());
  }

  private static Runnable constant() {
    return () -> {};
  }

  private static int twice(int value) {
    return 2 * value;
  }
}
