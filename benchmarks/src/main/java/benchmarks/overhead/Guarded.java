package benchmarks.overhead;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;

/** Times one of the {@link HostLoops} with and without its guards, by turns in one JVM. */
final class Guarded {
  private Guarded() {}

  /** Takes the loop's name, the seconds and the rounds. Prints the nanoseconds of both. */
  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    // They share their arrays, whose alignment is worth a tenth of a vectorised loop's time.
    float[] in = new float[HostLoops.CELLS];
    float[] out = new float[HostLoops.CELLS];
    float[][] rows = new float[HostLoops.SIDE][HostLoops.SIDE];
    int rounds = Integer.parseInt(arguments[2]);
    List<ToLongFunction<String>> versions =
        List.of(unwoven(in, out, rows, rounds), new HostLoops(in, out, rows, rounds));
    List<List<Long>> times = List.of(new ArrayList<>(), new ArrayList<>());
    // The first call starts the driver.
    round(versions, arguments[0], times);
    long end = System.nanoTime() + (long) (Double.parseDouble(arguments[1]) * 1e9);
    do {
      round(versions, arguments[0], times);
    } while (System.nanoTime() < end);
    System.out.println(warm(times.get(0)) + " " + warm(times.get(1)));
  }

  private static void round(
      List<ToLongFunction<String>> versions, String loop, List<List<Long>> times) {
    for (int i = 0; i < versions.size(); i++) {
      times.get(i).add(versions.get(i).applyAsLong(loop));
    }
  }

  private static long warm(List<Long> times) {
    List<Long> later = times.stream().skip(times.size() / 2).sorted().toList();
    return later.get(later.size() / 2);
  }

  /** No agent is shown a hidden class. */
  @SuppressWarnings("unchecked")
  private static ToLongFunction<String> unwoven(Object... arguments)
      throws IOException, ReflectiveOperationException {
    try (InputStream in =
        Objects.requireNonNull(Guarded.class.getResourceAsStream("HostLoops.class"))) {
      Class<?> twin =
          MethodHandles.lookup().defineHiddenClass(in.readAllBytes(), true).lookupClass();
      return (ToLongFunction<String>) twin.getDeclaredConstructors()[0].newInstance(arguments);
    }
  }
}
