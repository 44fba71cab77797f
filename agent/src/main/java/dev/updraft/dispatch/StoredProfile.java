package dev.updraft.dispatch;

import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.support.CacheFolder;
import dev.updraft.weaving.gate.Gate;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * What earlier runs of a program have measured of its loops. It is only a hint: it decides when a
 * loop is analysed and where it is tried first, and every plan is proved anew. A file that cannot
 * be read counts as empty.
 *
 * <p>Each line has a loop's key, 0 if it stayed, 1 if it was offloaded or 2 if it was compiled for
 * the device, its total time, the span and the time of one entry, the time of the original loop,
 * what a kernel saves, and then the number of a size with its three rates, for each size that was
 * measured. After the lines come the site and the source of each kernel that was not compiled
 * before the run ended.
 */
public final class StoredProfile {
  private static final String HEADER = "updraft profile 2 ";
  private static final String WITH_DEVICE = HEADER + "device";

  /** No kernel holds this character, which comes before each site and each source. */
  private static final String SEPARATOR = "\0";

  private static final int MOST_LOOPS = 1024;
  private static final int MOST_FILES = 256;
  private static final long LARGEST_FILE = 8 << 20;
  private static final int FIXED_NUMBERS = 6;
  private static final int COMPILED = 2;
  private static final int NUMBERS_PER_SIZE = 4;

  /** A loop that has run for less is not worth a line, unless it has a kernel. */
  private static final double LEAST_NANOS = 50_000_000;

  /** About twice what these waits take, so that they surely pay. */
  private static final double WAITING_FOR_DRIVER = 1_500_000_000;

  private static final double WAITING_FOR_LOOP = 100_000_000;

  /** The wait for a kernel that the last run did not get to, and that no cache holds. */
  private static final double WAITING_FOR_COMPILER = 500_000_000;

  private final @Nullable Path file;
  private final Map<String, double[]> earlier = new HashMap<>();
  private final Queue<WeakReference<LoopGate>> sites = new ConcurrentLinkedQueue<>();
  private final List<Accelerator.Request> uncompiled = new ArrayList<>();
  private boolean wantedDevice;

  /** What all kernels saved. */
  private double saving;

  /** What it would cost to wait for the driver and for each of them. */
  private double waiting = WAITING_FOR_DRIVER;

  /** The profile of this main class under this config, on a machine with these cores. */
  public static StoredProfile ofThisProgram(Config config) {
    if (config.when() != Config.When.PROFITABLE) {
      return new StoredProfile(null);
    }
    StringBuilder key =
        new StringBuilder(System.getProperty("sun.java.command", "").split(" ", 2)[0]);
    key.append(config.backend())
        .append(config.device())
        .append(Runtime.getRuntime().availableProcessors());
    for (Rule rule : config.offload()) {
      key.append(rule.method()).append(rule.math()).append(rule.reassociate());
    }
    Path folder = CacheFolder.resolve("profiles");
    return new StoredProfile(
        folder == null ? null : folder.resolve(Integer.toHexString(key.toString().hashCode())));
  }

  /** Reads a file, if there is one. With null, nothing is read or kept. */
  public StoredProfile(@Nullable Path file) {
    this.file = file;
    long length = file == null ? 0 : file.toFile().length();
    if (file == null || length == 0 || length > LARGEST_FILE) {
      return;
    }
    try (InputStream in = new FileInputStream(file.toFile())) {
      List<String> parts =
          List.of(new String(in.readAllBytes(), StandardCharsets.UTF_8).split(SEPARATOR));
      List<String> lines = List.of(parts.get(0).split("\n"));
      if (lines.get(0).startsWith(HEADER)) {
        wantedDevice = lines.get(0).equals(WITH_DEVICE);
        for (int i = 2; i < parts.size(); i += 2) {
          uncompiled.add(new Accelerator.Request(parts.get(i - 1), parts.get(i)));
          waiting += WAITING_FOR_COMPILER;
        }
        for (String line : lines.subList(1, lines.size())) {
          parse(line.split(" "));
        }
      }
    } catch (IOException | NumberFormatException | IndexOutOfBoundsException e) {
      earlier.clear();
      wantedDevice = false;
    }
  }

  /** Whether the last run had a use for the device, so that this one starts the driver at once. */
  boolean wantedDevice() {
    return wantedDevice;
  }

  /** The most that all waits for the last run's kernels may take, in nanoseconds. */
  double worthWaiting() {
    return saving > WAITING_FOR_DRIVER ? saving : WAITING_FOR_DRIVER;
  }

  /** The kernels that the last run wanted, and that the compiler had not got to. */
  List<Accelerator.Request> uncompiled() {
    return uncompiled;
  }

  /**
   * Gives a new site the times of its loop. One that was offloaded is analysed at its first entry.
   */
  EarlierRun restore(LoopGate gate) {
    if (file == null) {
      return EarlierRun.NONE;
    }
    sites.removeIf(known -> known.refersTo(null));
    sites.add(new WeakReference<>(gate));
    double[] numbers = earlier.get(key(gate));
    if (numbers == null || numbers[0] == 0) {
      return new EarlierRun(false, false, false, numbers == null ? 0 : 4 * numbers[1]);
    }
    // A double rounds the unknown span up.
    long span = Math.min((long) numbers[2], Gate.UNKNOWN_SPAN);
    gate.hotness.restore(numbers[1], numbers[4], span, numbers[3]);
    for (int at = FIXED_NUMBERS; at < numbers.length; at += NUMBERS_PER_SIZE) {
      double[] rates = gate.times.size((int) numbers[at]).rates;
      System.arraycopy(numbers, at + 1, rates, 0, rates.length);
    }
    boolean usedDevice = wantedDevice && numbers[0] == COMPILED;
    return new EarlierRun(true, usedDevice, usedDevice && saving > waiting, 0);
  }

  /** Whether the last run offloaded a loop, or would have with more time. */
  boolean hasPaid(String loop, int checksum) {
    double[] numbers = earlier.isEmpty() ? null : earlier.get(key(loop, checksum));
    return numbers != null && numbers[0] != 0;
  }

  /** Replaces the file, if this run has had a loop worth keeping. */
  void save(boolean usedDevice, List<Accelerator.Request> wanted) {
    Map<String, double[]> all = new LinkedHashMap<>();
    for (WeakReference<LoopGate> known : sites) {
      LoopGate gate = known.get();
      if (gate != null
          && (gate.compiledFor != null
              || (gate.specialisations.wasAnalysed() && gate.hotness.spent() >= LEAST_NANOS))) {
        all.put(key(gate), numbersOf(gate));
      }
    }
    if (file == null || all.isEmpty()) {
      return;
    }
    earlier.forEach(all::putIfAbsent);
    StringBuilder text = new StringBuilder(usedDevice ? WITH_DEVICE : HEADER + "host");
    int loops = 0;
    for (Map.Entry<String, double[]> loop : all.entrySet()) {
      if (loops++ < MOST_LOOPS) {
        text.append('\n').append(loop.getKey());
        for (double number : loop.getValue()) {
          text.append(' ').append(number);
        }
      }
    }
    for (Accelerator.Request kernel : wanted) {
      if (text.length() + kernel.source().length() < LARGEST_FILE / 2) {
        text.append(SEPARATOR).append(kernel.site()).append(SEPARATOR).append(kernel.source());
      }
    }
    write(file, text.toString().getBytes(StandardCharsets.UTF_8));
  }

  private static void write(Path file, byte[] bytes) {
    File folder = file.toFile().getParentFile();
    File partial = new File(file + "." + Long.toHexString(System.nanoTime()));
    folder.mkdirs();
    try {
      try (OutputStream out = new FileOutputStream(partial)) {
        out.write(bytes);
      }
      Files.move(partial.toPath(), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      // The next run only has to measure again.
      partial.delete();
    }
    File[] all = folder.listFiles();
    if (all != null && all.length > MOST_FILES) {
      Collections.min(List.of(all), Comparator.comparingLong(File::lastModified)).delete();
    }
  }

  private void parse(String[] words) {
    double[] numbers = new double[words.length - 1];
    boolean valid =
        numbers.length >= FIXED_NUMBERS && (numbers.length - FIXED_NUMBERS) % NUMBERS_PER_SIZE == 0;
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = Double.parseDouble(words[i + 1]);
      boolean isSize = i >= FIXED_NUMBERS && (i - FIXED_NUMBERS) % NUMBERS_PER_SIZE == 0;
      valid &=
          isSize
              ? numbers[i] >= 0 && numbers[i] < LoopTimes.SIZES
              : !(numbers[i] < 0) && !Double.isInfinite(numbers[i]);
    }
    if (valid && !Double.isNaN(numbers[1])) {
      earlier.put(words[0], numbers);
      if (numbers[0] == COMPILED) {
        saving += numbers[5];
        waiting += WAITING_FOR_LOOP;
      }
    }
  }

  private static double[] numbersOf(LoopGate gate) {
    Hotness hotness = gate.hotness;
    double[] numbers = new double[FIXED_NUMBERS + LoopTimes.SIZES * NUMBERS_PER_SIZE];
    RegionPlacement region = gate.compiledFor;
    numbers[0] = region != null && !region.hasLost() ? COMPILED : gate.isPromising() ? 1 : 0;
    numbers[1] = hotness.spentInThisRun();
    numbers[2] = (double) hotness.entries.lastSpan();
    numbers[3] = hotness.entries.expected(hotness.entries.lastSpan());
    numbers[4] = hotness.timed();
    numbers[5] = gate.deviceSaving;
    int at = FIXED_NUMBERS;
    for (int size = 0; size < LoopTimes.SIZES; size++) {
      double[] rates = gate.times.size(size).rates;
      if (!Double.isNaN(rates[0]) || !Double.isNaN(rates[1]) || !Double.isNaN(rates[2])) {
        numbers[at] = size;
        System.arraycopy(rates, 0, numbers, at + 1, rates.length);
        at += NUMBERS_PER_SIZE;
      }
    }
    return Arrays.copyOf(numbers, at);
  }

  /** A loop of another version of its class has another key. */
  private static String key(LoopGate gate) {
    return key(gate.loop.name(), gate.loop.checksum());
  }

  private static String key(String loop, int checksum) {
    return Integer.toHexString(loop.hashCode()) + "-" + Integer.toHexString(checksum);
  }
}
