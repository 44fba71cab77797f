package programs.shapes;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;

/**
 * Calls each public method of some classes with made-up arguments, and prints what came of it. An
 * int is {@link #N}; a flat array has N * N elements, and a nested one N at each level.
 */
public final class Gallery {
  static final int N = 24;

  private Gallery() {}

  public static void main(String[] classes) throws ReflectiveOperationException {
    for (String name : classes) {
      Method[] methods = Class.forName(name).getDeclaredMethods();
      Arrays.sort(methods, Comparator.comparing(Method::getName));
      for (Method method : methods) {
        if (Modifier.isPublic(method.getModifiers())) {
          call(method);
        }
      }
    }
  }

  private static void call(Method method) throws IllegalAccessException {
    Random random = new Random(1);
    Object[] arguments =
        Arrays.stream(method.getParameterTypes()).map(type -> make(type, N * N, random)).toArray();
    Object result;
    try {
      result = method.invoke(null, arguments);
    } catch (InvocationTargetException e) {
      result = e.getCause() + " at " + e.getCause().getStackTrace()[0];
    }
    System.out.println(method.getName() + " " + result + " " + Arrays.deepHashCode(arguments));
  }

  private static Object make(Class<?> type, int length, Random random) {
    if (!type.isArray()) {
      return N;
    }
    Class<?> element = type.getComponentType();
    Object array = Array.newInstance(element, element.isArray() ? N : length);
    for (int i = 0; i < Array.getLength(array); i++) {
      Array.set(array, i, element.isArray() ? make(element, N, random) : number(element, random));
    }
    return array;
  }

  private static Object number(Class<?> type, Random random) {
    if (type == float.class || type == double.class) {
      return random.nextFloat() - 0.5f;
    } else if (type == boolean.class) {
      return random.nextBoolean();
    } else if (type == char.class) {
      return (char) random.nextInt();
    }
    return (byte) random.nextInt(type == int.class ? N : 256);
  }
}
