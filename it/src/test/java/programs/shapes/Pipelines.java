package programs.shapes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import programs.tasks.Work;

/** Streams with stages, and work that is handed to other threads. */
public final class Pipelines {
  private Pipelines() {}

  public static long filteredSum(int[] a) {
    IntStream even = IntStream.range(3, a.length).filter(i -> a[i] % 2 == 0);
    return even.mapToLong(i -> (long) a[i] * i).sum(); // expect launch
  }

  public static long longRange(int[] a) {
    LongStream all = LongStream.rangeClosed(-3, a.length - 4).parallel();
    all.forEach(i -> a[(int) (i + 3)] += (int) (i * i)); // expect launch
    // These do not fit an int, and must not be taken for their low halves.
    return LongStream.range(1L << 32, (1L << 32) + a.length).map(i -> i / 3).sum();
  }

  /** The terms differ so much that any other order or grouping would show. */
  public static String compensatedSums(double[] a) {
    String all = "";
    for (int kind = 0; kind < 4; kind++) {
      DoubleStream terms = Arrays.stream(a, 5, a.length);
      terms = kind % 2 == 0 ? terms : terms.parallel();
      terms = kind < 2 ? terms : terms.filter(x -> x > -0.4);
      all += " " + terms.map(x -> 1 / (x * x * x * x * x * x * x)).sum(); // expect launch
    }
    return all;
  }

  public static String filteredToArray(int[] a) {
    IntStream large = Arrays.stream(a).parallel().filter(x -> x > 20);
    return Arrays.toString(large.asLongStream().map(x -> x << 33).toArray()); // expect launch
  }

  public static String extremes(double[] a) {
    String all = "";
    for (double limit : new double[] {0.2, 9}) {
      all += Arrays.stream(a).filter(x -> x > limit).min(); // expect launch
    }
    return all + Arrays.stream(a).mapToInt(x -> (int) (x * 99) - 99).max(); // expect launch
  }

  private record Sample(int index, double value) {}

  public static String objectsToArrayAndList(double[] a) {
    IntStream indices = IntStream.range(0, a.length);
    Stream<Sample> samples = indices.mapToObj(i -> new Sample(i, a[i])); // expect launch
    Sample[] all = samples.toArray(Sample[]::new);
    List<Sample> large = Arrays.stream(all).filter(one -> one.value > 0).toList(); // expect launch
    Stream<Sample> some = large.parallelStream().filter(one -> one.index % 3 > 0);
    Stream<Double> doubled = some.map(one -> one.value * 2); // expect launch
    List<Double> mutable = doubled.collect(Collectors.toList());
    mutable.add(null);
    return Arrays.toString(all) + large + mutable + (large.get(0) == all[large.get(0).index]);
  }

  public static String rowsOfAStream(double[] a) {
    Stream<double[]> rows = Arrays.stream(a).mapToObj(x -> new double[] {x, -x}); // expect launch
    return Arrays.deepToString(rows.toArray(double[][]::new));
  }

  public static int objectsOfAnotherClass(int[] a) {
    Object[] mixed = new Object[a.length];
    Arrays.setAll(mixed, i -> i == 40 ? "text" : (Object) i);
    int[] tested = {0};
    try {
      return Arrays.stream(mixed).filter(one -> tested[0]++ >= 0).toArray(Integer[]::new).length;
    } catch (ArrayStoreException e) {
      return -tested[0];
    }
  }

  /** The stages must stop where the JDK's store fails. */
  public static int newObjectsOfAnotherClass(int[] a) {
    Stream<Sample> samples = IntStream.range(0, a.length).mapToObj(i -> new Sample(a[i]++, 0));
    try {
      return samples.toArray(String[]::new).length;
    } catch (ArrayStoreException e) {
      return -1;
    }
  }

  public static String boxedAndReduced(double[] a) {
    Stream<Double> boxes = Arrays.stream(a).boxed();
    double least = boxes.mapToDouble(x -> x * x).reduce(Math::min).orElse(9); // expect launch
    DoubleStream terms = Arrays.stream(a).parallel().map(x -> 1 / (x * x * x)); // expect launch
    return least + " " + terms.reduce(1, Double::sum);
  }

  public static String rowsBySetAll(double[] a) {
    double[][] rows = new double[a.length][];
    Arrays.parallelSetAll(rows, i -> new double[] {a[i], i}); // expect launch
    return Arrays.deepToString(rows);
  }

  public static long count(float[] a) {
    return IntStream.range(0, a.length).filter(i -> a[i] > 0).count(); // expect launch
  }

  /** The JDK knows this count without running the stage. */
  public static long countWithoutFilter(int[] a) {
    return IntStream.range(0, a.length).map(i -> a[i] = -1).count();
  }

  public static int reduce(int[] a) {
    return Arrays.stream(a).map(x -> x * x).reduce(7, (s, x) -> s ^ x); // expect launch
  }

  /** A parallel stream adds the identity once for each piece. */
  public static int parallelReduceWithAFalseIdentity(int[] a) {
    return Arrays.stream(a).parallel().map(x -> x * x).reduce(7, Integer::sum);
  }

  /** So few elements pass that they would be split into fewer parts than the source. */
  public static int identityInEachPartOfAFewElements(int[] a) {
    return IntStream.range(0, a.length).parallel().filter(i -> i < 2).reduce(7, Integer::sum);
  }

  public static void filteredForEach(int[] a, int[] out) {
    IntStream large = IntStream.range(0, a.length).filter(i -> a[i] > 9);
    large.forEach(i -> out[i] = -i); // expect launch
  }

  public static int stageThatThrows(int[] a, int[] out) {
    return IntStream.range(0, a.length).map(i -> out[i] = 99 / a[i]).sum(); // expect exception
  }

  public static int usedTwice(int[] a) {
    IntStream squares = Arrays.stream(a).map(x -> x * x + 1); // expect launch
    a[0] = squares.sum();
    return squares.sum();
  }

  public static void tasksOfAnExecutor(float[] a) throws InterruptedException {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    List<Callable<Void>> halves = new ArrayList<>();
    halves.add(new Work.Chunk(a, 0, a.length / 2));
    halves.add(new Work.Chunk(a, a.length / 2, a.length));
    pool.invokeAll(halves);
    pool.shutdown();
  }

  public static void forkJoinTasks(float[] a) {
    ForkJoinPool.commonPool().invoke(new Work.Halves(a, 0, a.length));
    ForkJoinPool.commonPool().invoke(new Work.Direct(a));
  }

  public static void threadsThatAreJoined(float[] a) throws InterruptedException {
    Thread subclass = new Work.Worker(a);
    subclass.start();
    subclass.join();
    Work.onAnotherThread(a);
  }
}
