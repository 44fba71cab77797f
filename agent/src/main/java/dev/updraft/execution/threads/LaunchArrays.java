package dev.updraft.execution.threads;

import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.live.RowSnapshot;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.plan.Restructuring;
import dev.updraft.residency.HostElements;
import dev.updraft.section.IndexSet;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The arrays of one launch on threads: the program's own, working copies and temporary arrays. All
 * are made before the first store, so that running out of heap does no harm.
 */
final class LaunchArrays {
  /**
   * How a program treats the memories that it does not simply store to in place.
   *
   * @param copied those that have working copies, which include the other three
   * @param counted those to which each worker adds in a copy of its own
   * @param privates those of which each worker has a copy, and the last chunk one more
   * @param masked those whose stores are recorded
   * @param spares the elements of each memory's last working copy or scratch array. Reusing them
   *     spares one thread the clearing of a new array
   */
  record Treatment(
      Set<Memory> copied,
      Set<Memory> counted,
      Set<Memory> privates,
      Set<Memory> masked,
      Map<Memory, Reference<Object>> spares) {
    /**
     * Whether a memory's copies have its own indices. Scratch arrays are used from their start, and
     * HotSpot vectorises no loop over several arrays that each have an offset.
     */
    boolean startsAtZero(Memory memory) {
      return privates.contains(memory) && memory.layout() instanceof Layout.FlatArray;
    }

    IndexSet extentOf(Memory memory, ProvedEntry launch) {
      IndexSet extent = WorkingCopy.extent(launch.binding().section(memory), startsAtZero(memory));
      return startsAtZero(memory) ? extent.within(0, launch.size(memory)) : extent;
    }

    boolean isPerWorker(Memory memory) {
      return memory.storage() == Memory.Storage.PRIVATE
          || counted.contains(memory)
          || privates.contains(memory);
    }
  }

  private record Placed(Object elements, byte @Nullable [] mask, long offset) {}

  final Padding padding = new Padding();
  private final ProvedEntry launch;
  private final Treatment treatment;
  private final int workers;
  private final Set<Memory> discarded;
  private final List<WorkingCopy> copies = new ArrayList<>();
  private final List<WorkingCopy> counts = new ArrayList<>();

  /** For each memory, one array for all workers or one for each. */
  private final Map<Memory, List<Placed>> placed = new HashMap<>();

  /** A worker may run other chunks after the last, so that one cannot use the worker's copies. */
  private final Map<Memory, Placed> ofLastChunk = new HashMap<>();

  /** Of the memories in {@code discarded}, the kernels get arrays that nothing else refers to. */
  LaunchArrays(
      ProvedEntry launch,
      List<Memory> memories,
      Treatment treatment,
      int workers,
      Set<Memory> discarded) {
    this.discarded = discarded;
    this.launch = launch;
    this.treatment = treatment;
    this.workers = workers;
    for (Memory memory : memories) {
      List<Placed> own = new ArrayList<>();
      for (int left = treatment.isPerWorker(memory) ? workers : 1; left > 0; left--) {
        own.add(place(memory, !treatment.privates().contains(memory)));
        if (treatment.isPerWorker(memory)) {
          padding.add();
        }
      }
      placed.put(memory, own);
      if (treatment.privates().contains(memory)) {
        ofLastChunk.put(memory, place(memory, true));
        padding.add();
      }
    }
  }

  /** The heap that the arrays of a launch on so many threads take. */
  static long bytes(ProvedEntry launch, List<Memory> memories, Treatment treatment, int threads) {
    long bytes = 0;
    for (Memory memory : memories) {
      long copies = treatment.isPerWorker(memory) ? threads : 1;
      copies += treatment.privates().contains(memory) ? 1 : 0;
      if (isTemporary(memory)) {
        bytes += copies * launch.size(memory) * memory.element().bytes();
      } else if (treatment.copied().contains(memory)) {
        int width = memory.element().bytes() + (treatment.masked().contains(memory) ? 1 : 0);
        bytes += copies * treatment.extentOf(memory, launch).size() * width;
      }
    }
    return bytes;
  }

  int workers() {
    return workers;
  }

  boolean hasPrivates() {
    return !ofLastChunk.isEmpty();
  }

  /** The elements and the mask of each of some memories, as a {@link ThreadKernel} takes them. */
  @Nullable Object[] of(List<Memory> memories, int worker, boolean lastChunk) {
    @Nullable Object[] arrays = new Object[2 * memories.size()];
    for (int i = 0; i < memories.size(); i++) {
      Placed own = of(memories.get(i), worker);
      own = lastChunk ? ofLastChunk.getOrDefault(memories.get(i), own) : own;
      arrays[2 * i] = own.elements();
      arrays[2 * i + 1] = own.mask();
    }
    return arrays;
  }

  Object elements(Memory memory) {
    return of(memory, 0).elements();
  }

  /** The element with which the working copy of a memory starts. */
  long offset(Memory memory) {
    return of(memory, 0).offset();
  }

  /** Gives the working copies what the launch reads. */
  void fill(Workers.WorkerSet threads) {
    copies.forEach(copy -> copy.fill(threads));
  }

  /** Stores the working copies to the program's arrays. */
  void commit(Workers.WorkerSet threads) {
    for (WorkingCopy copy : copies) {
      copy.commit(threads);
      treatment.spares().put(copy.memory(), new WeakReference<>(copy.elements));
    }
    counts.forEach(copy -> copy.addUp(threads));
    for (Memory memory : placed.keySet()) {
      if (memory.storage() == Memory.Storage.SCRATCH && !memory.equals(results())) {
        treatment.spares().put(memory, new WeakReference<>(elements(memory)));
      }
    }
  }

  /** The memory that the caller still reads after the launch. */
  private @Nullable Memory results() {
    Restructuring restructuring = launch.plan().restructuring();
    return restructuring == null ? null : restructuring.results();
  }

  private Placed of(Memory memory, int worker) {
    List<Placed> own = Objects.requireNonNull(placed.get(memory));
    return own.get(own.size() == 1 ? 0 : worker);
  }

  private static boolean isTemporary(Memory memory) {
    return memory.storage() == Memory.Storage.PRIVATE || memory.storage() == Memory.Storage.SCRATCH;
  }

  /** {@code lasts} says whether a working copy is to be stored back. */
  private Placed place(Memory memory, boolean lasts) {
    if (isTemporary(memory)) {
      int length = WorkingCopy.arrayLength(memory, launch.size(memory));
      return new Placed(temporary(memory, length), null, 0);
    }
    HostData data = launch.data().get(launch.indexOf(memory));
    if (!treatment.copied().contains(memory)) {
      return new Placed(discarded.contains(memory) ? standIn(data) : elementsOf(data), null, 0);
    }
    Reference<Object> spare = treatment.spares().remove(memory);
    WorkingCopy copy =
        new WorkingCopy(
            data,
            launch.binding().section(memory),
            treatment.extentOf(memory, launch),
            treatment.masked().contains(memory),
            spare == null ? null : spare.get());
    if (lasts) {
      (treatment.counted().contains(memory) ? counts : copies).add(copy);
    }
    return new Placed(copy.elements, copy.mask, copy.offset);
  }

  /** Kernels store to scratch memory before they read it, so that of an earlier launch will do. */
  private Object temporary(Memory memory, int length) {
    Reference<Object> spare = treatment.spares().remove(memory);
    Object used = spare == null ? null : spare.get();
    return used != null && Array.getLength(used) == length
        ? used
        : HostElements.newArray(memory.element(), length);
  }

  private static Object elementsOf(HostData data) {
    RowSnapshot rows = data.rows();
    return rows == null ? data.owner() : rows.leaves();
  }

  /** A copy of a flat array. Of a matrix, a copy of the longest row stands in for all. */
  private static Object standIn(HostData data) {
    Object row = longestRow(data);
    int length = Array.getLength(row);
    Object copy = HostElements.newArray(data.memory().element(), length);
    System.arraycopy(row, 0, copy, 0, length);
    if (!(elementsOf(data) instanceof Object[] rows)) {
      return copy;
    }
    Object[] same = rows.clone();
    Arrays.fill(same, copy);
    return same;
  }

  /** The heap that a stand-in takes. */
  static long standInBytes(HostData data) {
    return (long) Array.getLength(longestRow(data)) * data.memory().element().bytes()
        + (elementsOf(data) instanceof Object[] rows ? (long) Long.BYTES * rows.length : 0);
  }

  private static Object longestRow(HostData data) {
    if (!(elementsOf(data) instanceof Object[] rows)) {
      return data.owner();
    }
    Object longest = HostElements.newArray(data.memory().element(), 0);
    for (Object row : rows) {
      longest = row != null && Array.getLength(row) > Array.getLength(longest) ? row : longest;
    }
    return longest;
  }
}
