package dev.updraft.residency.scope;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.Promise;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** A random program, run once with guards and launches and once on plain arrays. */
final class Scenario {
  private static final String HOST = Rig.HOST;
  private static final int ROWS = 7;

  private final Rig rig;
  private final Random random;
  private final boolean inRegion;
  private final Scope scope;

  /** Each array of the program with its plain twin. */
  private final Map<Object, Object> twins = new IdentityHashMap<>();

  private final List<int[]> flats = new ArrayList<>();
  private final List<int[][]> matrices = new ArrayList<>();

  /** The arrays that unguarded code may not touch. */
  private final Set<Object> hidden = Collections.newSetFromMap(new IdentityHashMap<>());

  private final Set<Object> confined = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Map<LaunchOutcome, Integer> outcomes = new EnumMap<>(LaunchOutcome.class);
  private final int width;
  private Runnable beforeStep = () -> {};

  Scenario(Rig rig, long seed) {
    this.rig = rig;
    random = new Random(seed);
    inRegion = random.nextInt(8) > 0;
    scope = inRegion ? rig.residency.newScope() : rig.residency.noRegion();
    width = 20 + random.nextInt(60);
    for (int i = 0; i < 3; i++) {
      flats.add(fresh(ROWS * width + random.nextInt(2000)));
      int[][] matrix = new int[ROWS][];
      int[][] twin = new int[ROWS][];
      for (int r = 0; r < ROWS; r++) {
        matrix[r] = fresh(width + random.nextInt(3));
        twin[r] = twin(matrix[r]);
      }
      twins.put(matrix, twin);
      matrices.add(matrix);
    }
  }

  Scenario beforeEachStep(Runnable action) {
    beforeStep = action;
    return this;
  }

  /** Returns how often each outcome was met. */
  Map<LaunchOutcome, Integer> play(int steps) {
    for (int step = 0; step < steps; step++) {
      beforeStep.run();
      int choice = random.nextInt(inRegion ? 30 : 15);
      if (choice < 12) {
        launch();
      } else if (choice < 13) {
        moveRows();
      } else if (choice < 15) {
        unguarded();
      } else if (choice < 22) {
        guarded(anyFlat());
      } else if (choice < 26) {
        bulk(anyFlat(), anyFlat());
      } else {
        changeLifetime();
      }
    }
    confined.forEach(scope.allocations()::escaped);
    scope.close();
    rig.evictAll();
    hidden.clear();
    confined.clear();
    compare();
    return outcomes;
  }

  private void launch() {
    Object from = random.nextBoolean() ? anyFlat() : pick(matrices);
    Object to = random.nextInt(3) == 0 ? from : random.nextBoolean() ? anyFlat() : pick(matrices);
    boolean small = isRow(from) || isRow(to);
    int rows = small ? 1 : 1 + random.nextInt(ROWS);
    int stride = 1 + random.nextInt(3) / 2 * random.nextInt(4);
    int columns =
        random.nextBoolean() ? (width + stride - 1) / stride : 1 + random.nextInt(width / stride);
    Sweep.Block in = block(from, rows, (columns - 1) * stride + 1);
    Sweep.Block out =
        to == from && random.nextInt(4) > 0 ? in : block(to, rows, (columns - 1) * stride + 1);
    int fault =
        switch (random.nextInt(6)) {
          case 0 -> random.nextInt(rows * columns);
          case 1 -> Sweep.MIGHT;
          default -> Sweep.NEVER;
        };
    Sweep sweep =
        new Sweep(in, out, rows, columns, stride, random.nextInt(), random.nextInt(3) == 0, fault);
    if (sweep.isIndependent()) {
      outcomes.merge(rig.run(scope, sweep), 1, Integer::sum);
      sweep.over(twins.get(from), twins.get(to)).runPlainly();
    }
  }

  private Sweep.Block block(Object array, int rows, int span) {
    if (array instanceof int[] flat) {
      int room = flat.length - (rows - 1) * width - span;
      return new Sweep.Block(
          flat, "flat", random.nextInt(Math.min(room, random.nextBoolean() ? 9 : room) + 1), width);
    }
    long pitch = random.nextInt(12) == 0 ? width : width + 2;
    return new Sweep.Block(
        array,
        "rows",
        random.nextInt(ROWS - rows + 1) * pitch + random.nextInt(width - span + 1),
        pitch);
  }

  private void guarded(int[] array) {
    int[] twin = twin(array);
    int from = random.nextInt(array.length);
    int to = from + random.nextInt(Math.min(array.length - from, 150) + 1);
    switch (random.nextInt(6)) {
      case 0, 1 -> {
        for (int i = from; i < to; i += 1 + random.nextInt(9)) {
          scope.read(array, i, HOST);
          assertEquals(twin[i], array[i]);
        }
      }
      case 2, 3 -> {
        for (int i = from; i < to; i += 1 + random.nextInt(9)) {
          scope.write(array, i, HOST);
          array[i] = random.nextInt();
          twin[i] = array[i];
        }
      }
      case 4 -> {
        scope.accesses().readRange(array, from, to, HOST);
        assertTrue(Arrays.equals(twin, from, to, array, from, to));
      }
      default -> {
        IndexSet range = IndexSet.range(from, to);
        ArrayUse use =
            new ArrayUse(HostArray.flat(array), "flat", range, IndexSet.EMPTY, range, false);
        rig.residency.hostAccess(scope, HOST, List.of(use));
        for (int i = from; i < to; i += 2) {
          array[i]++;
          twin[i]++;
        }
      }
    }
  }

  private void bulk(int[] array, int[] other) {
    int length = random.nextInt(Math.min(array.length, other.length) + 1);
    int from = random.nextInt(array.length - length + 1);
    int to = random.nextInt(other.length - length + 1);
    int choice = random.nextInt(5);
    if (choice < 2) {
      if (!scope.bulk().arraycopy(array, from, other, to, length, HOST)) {
        System.arraycopy(array, from, other, to, length);
      }
      System.arraycopy(twin(array), from, twin(other), to, length);
    } else if (choice < 4) {
      int value = random.nextInt(3);
      if (!scope.bulk().fill(array, from, from + length, value, HOST)) {
        Arrays.fill(array, from, from + length, value);
      }
      Arrays.fill(twin(array), from, from + length, value);
    } else {
      int end = from + ROWS * width;
      int[] copy = Arrays.copyOfRange(array, from, end);
      int copied = Math.min(end, array.length) - from;
      if (!scope.bulk().arraycopy(array, from, copy, 0, copied, HOST)) {
        System.arraycopy(array, from, copy, 0, copied);
      }
      replaceFlat(copy, Arrays.copyOfRange(twin(array), from, end));
    }
  }

  /** Swaps two rows, or makes a row one of two matrices or two of one. */
  private void moveRows() {
    int[][] one = pick(matrices);
    int[][] other = random.nextBoolean() ? one : pick(matrices);
    if (hidden.contains(one) != hidden.contains(other)) {
      return;
    }
    int i = random.nextInt(ROWS);
    int j = random.nextInt(ROWS);
    boolean shares = random.nextInt(4) == 0 && !hidden.contains(one);
    for (int[][][] pair :
        new int[][][][] {{one, other}, {(int[][]) twins.get(one), (int[][]) twins.get(other)}}) {
      int[] old = pair[0][i];
      pair[0][i] = pair[1][j];
      pair[1][j] = shares ? pair[1][j] : old;
    }
  }

  private void unguarded() {
    scope.sync(HOST, "unknown code");
    compare();
    int[] array = anyFlat();
    if (!hidden.contains(array) && !confined.contains(array)) {
      for (int i = 0; i < array.length; i += 1 + random.nextInt(20)) {
        array[i]--;
        twin(array)[i]--;
      }
    }
  }

  private void changeLifetime() {
    int[] array = pick(flats);
    int[][] matrix = pick(matrices);
    switch (random.nextInt(8)) {
      case 0, 1 -> {
        int[] fresh = new int[ROWS * width + random.nextInt(500)];
        replaceFlat(fresh, fresh.clone());
        if (random.nextBoolean()) {
          confined.add(fresh);
        }
        scope.allocations().allocated(fresh, confined.contains(fresh));
      }
      case 2 -> {
        scope.allocations().escaped(array);
        confined.remove(array);
      }
      case 3 -> {
        if (!confined.contains(array) && hidden.add(array)) {
          scope.promises().keep(array, Promise.PRIVATE_STATE);
        }
      }
      case 4 -> {
        hidden.add(matrix);
        hidden.addAll(List.of(matrix));
        scope.promises().keep(matrix, Promise.PRIVATE_STATE);
      }
      case 5 -> {
        scope.promises().revoke(array, HOST);
        hidden.remove(array);
      }
      case 6 -> rig.evictAll();
      default -> {
        scope.readAll(matrix, HOST);
        assertArrayEquals((int[][]) twins.get(matrix), matrix);
      }
    }
  }

  private void replaceFlat(int[] array, int[] twin) {
    int[] old = flats.set(random.nextInt(flats.size()), array);
    twins.put(array, twin);
    if (confined.remove(old)) {
      scope.allocations().dead(old);
      twins.remove(old);
    }
  }

  private void compare() {
    twins.forEach(
        (array, twin) -> {
          if (array instanceof int[] flat && !hidden.contains(flat) && !confined.contains(flat)) {
            assertArrayEquals((int[]) twin, flat);
          }
        });
  }

  private int[] fresh(int length) {
    int[] array = random.ints(length).toArray();
    twins.put(array, array.clone());
    return array;
  }

  private int[] twin(int[] array) {
    return (int[]) twins.get(array);
  }

  private int[] anyFlat() {
    return random.nextInt(3) == 0 ? pick(matrices)[random.nextInt(ROWS)] : pick(flats);
  }

  private boolean isRow(Object array) {
    return array instanceof int[] flat && flat.length < ROWS * width;
  }

  private <T> T pick(List<T> list) {
    return list.get(random.nextInt(list.size()));
  }
}
