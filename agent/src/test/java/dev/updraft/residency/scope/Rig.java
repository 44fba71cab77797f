package dev.updraft.residency.scope;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.config.Config;
import dev.updraft.config.DeviceMemory;
import dev.updraft.log.Event;
import dev.updraft.log.Log;
import dev.updraft.log.MemoryLog;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.launch.KernelWork;
import dev.updraft.support.HeapHeadroom;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A residency on a real device, which launches as the agent does. */
final class Rig implements AutoCloseable {
  static final String SITE = "Test#loop:1";
  static final String HOST = "Test#host:2";

  final TestDevice device = new TestDevice();
  final MemoryLog memory = new MemoryLog();
  final TestHeap heap = new TestHeap();

  /** The time by which overlap is judged. It stands still unless a test moves it. */
  final AtomicLong clock = new AtomicLong();

  final Residency residency;
  final Scope scope;

  /** Whether launches can be repeated on the host, as the agent's can. */
  boolean replays;

  Rig() {
    this(1L << 30);
  }

  Rig(long deviceMemory) {
    this(deviceMemory, true);
  }

  Rig(long deviceMemory, boolean logs) {
    Config config =
        new Config(
            Config.Backend.OPENCL,
            null,
            Config.When.ALWAYS,
            null,
            Long.MAX_VALUE,
            false,
            false,
            new DeviceMemory.Fixed(deviceMemory),
            null,
            List.of(),
            List.of());
    residency = new Residency(config, logs ? memory : Log.none(), true, heap, clock::get);
    scope = residency.newScope();
  }

  /** A heap that is full when a test says so. */
  static final class TestHeap extends HeapHeadroom {
    volatile boolean full;

    @Override
    public boolean hasRoom() {
      return !full;
    }
  }

  static int[] ints(int length) {
    return new Random(length).ints(length).toArray();
  }

  static int[][] matrix(int rows, int columns) {
    Random random = new Random(rows);
    return Stream.generate(() -> random.ints(columns).toArray()).limit(rows).toArray(int[][]::new);
  }

  /** What so many sweeps make of an array. */
  static int[] swept(int[] array, int times) {
    int[] copy = array.clone();
    for (int i = 0; i < times; i++) {
      Sweep.of(copy, copy).runPlainly();
    }
    return copy;
  }

  LaunchOutcome run(Sweep sweep) {
    return run(scope, sweep);
  }

  /** Launches, and runs the original loop unless that is done. */
  LaunchOutcome run(Scope in, Sweep sweep) {
    KernelWork work = sweep::queue;
    if (replays) {
      work = work.replayedBy(sweep.over(rows(sweep.in()), rows(sweep.out()))::runPlainly);
    }
    LaunchOutcome outcome =
        residency.launch(device, in, SITE, sweep.uses(), sweep.faultAt() != Sweep.NEVER, work);
    if (outcome != LaunchOutcome.DONE) {
      residency.hostAccess(in, SITE, sweep.uses());
      sweep.runPlainly();
    }
    return outcome;
  }

  /** A block's array with the rows that it has now. */
  private static Object rows(Sweep.Block block) {
    return block.array() instanceof int[][] matrix ? matrix.clone() : block.array();
  }

  /** As if another thread needed all the room. */
  void evictAll() {
    residency.devices().evictAll(HOST, "the test says so");
  }

  void assertMoved(long elementsUp, long elementsDown) {
    assertEquals(elementsUp * Integer.BYTES, memory.bytesUploaded(), "bytes up");
    assertEquals(elementsDown * Integer.BYTES, memory.bytesDownloaded(), "bytes down");
  }

  List<String> reasons(String event) {
    return memory.events(event).stream().map(one -> ((Event.Transfer) one).why()).toList();
  }

  /** Fails if device memory is left over. */
  @Override
  public void close() {
    try {
      scope.close();
      residency.close();
      assertEquals(0, device.bytesInUse(), "bytes left on the device");
      assertEquals(0, device.buffersSharedByQueues(), "buffers used by two queues at once");
    } finally {
      device.close();
    }
  }
}
