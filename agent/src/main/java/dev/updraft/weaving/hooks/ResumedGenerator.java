package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.Classes;
import java.lang.invoke.MethodHandles;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lets the JDK's {@code setAll} finish an array whose first elements a gate has set already. It
 * runs as a hidden class, whose frames appear in no stack trace.
 */
final class ResumedGenerator
    implements IntUnaryOperator,
        IntToLongFunction,
        IntToDoubleFunction,
        IntFunction<@Nullable Object> {
  private final Object array;
  private final Object generator;
  private final int from;

  ResumedGenerator(Object array, Object generator, int from) {
    this.array = array;
    this.generator = generator;
    this.from = from;
  }

  static Object hidden(Object array, Object generator, int from) {
    try {
      byte[] bytes = Classes.classFile(ResumedGenerator.class).orElseThrow();
      return MethodHandles.lookup()
          .defineHiddenClass(bytes, true)
          .lookupClass()
          .getDeclaredConstructors()[0]
          .newInstance(array, generator, from);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public @Nullable Object apply(int index) {
    return index < from ? ((Object[]) array)[index] : ((IntFunction<?>) generator).apply(index);
  }

  @Override
  public int applyAsInt(int index) {
    return index < from ? ((int[]) array)[index] : ((IntUnaryOperator) generator).applyAsInt(index);
  }

  @Override
  public long applyAsLong(int index) {
    return index < from
        ? ((long[]) array)[index]
        : ((IntToLongFunction) generator).applyAsLong(index);
  }

  @Override
  public double applyAsDouble(int index) {
    return index < from
        ? ((double[]) array)[index]
        : ((IntToDoubleFunction) generator).applyAsDouble(index);
  }
}
