package programs.fuzz;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntConsumer;

/** Objects for generated programs, with sharing and nulls, and a digest that sees both. */
public final class Graph {
  /** An object with fields of several types. */
  public static class Node {
    public int k;
    public double x;
    public float f;
    public byte b;
    public boolean on;
    public Node next;
    public double[] data;

    public Node(double x) {
      this.x = x;
    }

    public double weight() {
      return x + k;
    }
  }

  /** A second class, with a field of its own. */
  public static final class Heavy extends Node {
    public long mass = 3;

    public Heavy(double x) {
      super(x);
    }

    @Override
    public double weight() {
      return x * mass;
    }
  }

  /** A value that loops compute with. */
  public record Pair(double re, long im) {
    public Pair plus(Pair other) {
      return new Pair(re + other.re, im + other.im);
    }
  }

  public final AtomicInteger hits = new AtomicInteger();
  public final LongAdder count = new LongAdder();
  public final Node[] first;
  public final Node[] second;
  public final Node[] made;
  public final List<Node> list = new ArrayList<>();
  public final List<Object> added = new ArrayList<>();
  public final List<List<Object>> lists = List.of(new ArrayList<>(), new ArrayList<>(), added);
  public final Node one;
  public final Pair[] pairs;
  public final Pair[] sums;
  public final double[][] rows;
  public final double[] out;

  private final Random random;
  private final int percent;
  private final Map<Object, Integer> numbers = new IdentityHashMap<>();

  /** Each irregularity comes with a chance of so many percent. */
  public Graph(long seed, int length, int percent) {
    this.random = new Random(seed * 7919);
    this.percent = percent;
    first = nodes(length);
    second = happens() ? first : nodes(length);
    if (happens()) {
      second[random.nextInt(length)] = first[random.nextInt(length)];
    }
    made = happens() ? first : new Node[length];
    for (Node node : happens() ? second : first) {
      list.add(node);
    }
    one = random.nextBoolean() ? first[random.nextInt(length)] : node();
    pairs = new Pair[length];
    Arrays.setAll(pairs, i -> new Pair(random.nextGaussian(), i));
    sums = happens() ? pairs : pairs.clone();
    rows = new double[length][3];
    out = new double[length];
  }

  /** Runs tasks in their order on the thread of a pool, and throws what the first of them threw. */
  public static void onAPool(List<Callable<Void>> tasks) {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    try {
      for (Future<Void> done : pool.invokeAll(tasks)) {
        done.get();
      }
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException(e.getMessage());
    } finally {
      pool.shutdown();
    }
  }

  /** Runs the parts 0 and 1 at once, and returns how many of them threw an exception. */
  public static int onTwoThreads(IntConsumer work) {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    int failures = 0;
    for (Future<?> done :
        List.of(pool.submit(() -> work.accept(0)), pool.submit(() -> work.accept(1)))) {
      try {
        done.get();
      } catch (InterruptedException | ExecutionException e) {
        failures++;
      }
    }
    pool.shutdown();
    return failures;
  }

  /** Depends on every value, and on which references are the same. */
  public long digest() {
    numbers.clear();
    return digest(new Object[] {first, second, made, list, lists, one, pairs, sums, rows, out})
        + 31 * count.sum()
        + hits.get();
  }

  private long digest(Object value) {
    if (value == null) {
      return -1;
    }
    Integer known = numbers.putIfAbsent(value, numbers.size());
    if (known != null) {
      return known;
    } else if (value instanceof Object[] all) {
      return Arrays.stream(all).mapToLong(this::digest).reduce(1, (a, b) -> a * 31 + b);
    } else if (value instanceof List<?> all) {
      return digest(all.toArray());
    } else if (value instanceof Node node) {
      long mass = node instanceof Heavy heavy ? heavy.mass : -5;
      long own = List.of(node.k, node.x, node.f, node.b, node.on, mass).hashCode();
      return (own * 31 + digest(node.next)) * 31 + digest(node.data);
    }
    return value instanceof double[] row ? Arrays.hashCode(row) : value.hashCode();
  }

  private Node[] nodes(int length) {
    Node[] nodes = new Node[length];
    Arrays.setAll(nodes, i -> node());
    boolean isRagged = happens();
    boolean isLinked = happens();
    for (Node node : nodes) {
      node.next = isLinked ? nodes[random.nextInt(length)] : node();
      node.data = Arrays.copyOf(node.data, isRagged ? 1 + random.nextInt(5) : 3);
    }
    for (int count = random.nextInt(3) == 0 ? 1 + length / 4 : 0; count > 0; count--) {
      Node heavy = new Heavy(random.nextGaussian());
      heavy.next = node();
      heavy.data = new double[3];
      nodes[random.nextInt(length)] = heavy;
    }
    if (happens()) {
      nodes[random.nextInt(length)].data = happens() ? null : nodes[0].data;
    }
    if (happens()) {
      nodes[random.nextInt(length)] = nodes[random.nextInt(length)];
    }
    if (happens()) {
      nodes[random.nextInt(length)] = null;
    }
    return nodes;
  }

  private Node node() {
    Node node = new Node(random.nextGaussian());
    node.k = random.nextInt(9);
    node.f = random.nextFloat();
    node.b = (byte) random.nextInt();
    node.on = random.nextBoolean();
    node.data = random.doubles(3).toArray();
    return node;
  }

  private boolean happens() {
    return random.nextInt(100) < percent;
  }
}
