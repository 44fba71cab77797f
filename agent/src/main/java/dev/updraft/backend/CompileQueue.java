package dev.updraft.backend;

import dev.updraft.support.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands sources to a driver's compiler. Most drivers compile one program at a time, and spend
 * longer on setting up for it than on a small kernel. So the kernels that are waiting when the
 * compiler becomes free are compiled as one program. The callers' threads do the work.
 */
final class CompileQueue {
  /** A JVM's exit waits for all compilations that have begun, so they are few and short. */
  private static final int MOST_AT_ONCE = 2;

  private static final int MOST_JOINED_KERNELS = 10;
  private static final int MOST_JOINED_CHARACTERS = 60_000;

  /** A compiled program, which may hold several kernels. */
  final class Program {
    private final KernelCompiler.Compiled any;
    private boolean isAsked;
    private Optional<byte[]> binary = Optional.empty();

    private Program(KernelCompiler.Compiled any) {
      this.any = any;
    }

    synchronized Optional<byte[]> binary() {
      if (!isAsked) {
        isAsked = true;
        binary = Signals.preserving(() -> compiler.binary(any));
      }
      return binary;
    }
  }

  /** A kernel, and the name that it has in its program. */
  record Built(KernelCompiler.Compiled compiled, String name, Program program) {}

  private static final class Job {
    final String source;
    final String entry;
    boolean isDone;
    @Nullable Built built;
    @Nullable RuntimeException failure;

    Job(String source, String entry) {
      this.source = source;
      this.entry = entry;
    }
  }

  private final KernelCompiler compiler;
  private final String header;
  private final Consumer<KernelCompiler.Compiled> made;
  private final List<Job> waiting = new ArrayList<>();
  private int running;

  /**
   * Makes a queue for the sources that start with a header.
   *
   * @param made is given every kernel, so that it can be released in the end
   */
  CompileQueue(KernelCompiler compiler, String header, Consumer<KernelCompiler.Compiled> made) {
    this.compiler = compiler;
    this.header = header;
    this.made = made;
  }

  /** Compiles completed sources, and throws the first failure among them. */
  List<Built> compile(List<String> sources, String entry) {
    List<Job> own = sources.stream().map(source -> new Job(source, entry)).toList();
    synchronized (this) {
      waiting.addAll(own);
    }
    try {
      List<Built> all = new ArrayList<>();
      for (Job job : own) {
        run(takeTurn(job));
        if (job.built == null) {
          throw Objects.requireNonNullElseGet(
              job.failure, () -> new DeviceException("its compilation was cut short"));
        }
        all.add(job.built);
      }
      return all;
    } finally {
      synchronized (this) {
        waiting.removeAll(own);
      }
    }
  }

  /** Returns the job and those that go with it, or none once another thread has done it. */
  private synchronized List<Job> takeTurn(Job job) {
    Waits.until(
        this,
        () -> job.isDone || (running < MOST_AT_ONCE && waiting.contains(job)),
        Long.MAX_VALUE);
    if (job.isDone) {
      return List.of();
    }
    List<Job> batch = new ArrayList<>(List.of(job));
    JoinedSource joined = new JoinedSource(job.source, header);
    int length = joined.lengthOf(job.source);
    for (Job other : compiler.takesSeveralKernels() ? waiting : List.<Job>of()) {
      if (other != job
          && batch.size() < MOST_JOINED_KERNELS
          && joined.takes(other.source)
          && length + joined.lengthOf(other.source) <= MOST_JOINED_CHARACTERS) {
        batch.add(other);
        length += joined.lengthOf(other.source);
      }
    }
    waiting.removeAll(batch);
    running++;
    return batch;
  }

  private void run(List<Job> batch) {
    if (batch.isEmpty()) {
      return;
    }
    try {
      if (batch.size() == 1 || !compiledTogether(batch)) {
        batch.forEach(this::compileAlone);
      }
    } finally {
      synchronized (this) {
        for (int i = 0; i < batch.size(); i++) {
          batch.get(i).isDone = true;
        }
        running--;
        notifyAll();
      }
    }
  }

  /** False if the program failed, which says nothing yet of any one of its kernels. */
  private boolean compiledTogether(List<Job> batch) {
    JoinedSource joined = new JoinedSource(batch.get(0).source, header);
    List<String> names = batch.stream().map(job -> joined.add(job.source, job.entry)).toList();
    try {
      Built first = build(joined.text(), names.get(0));
      batch.get(0).built = first;
      for (int i = 1; i < batch.size(); i++) {
        KernelCompiler.Compiled other = compiler.sibling(first.compiled(), names.get(i));
        made.accept(other);
        batch.get(i).built = new Built(other, names.get(i), first.program());
      }
      return true;
    } catch (DeviceException e) {
      return false;
    }
  }

  private void compileAlone(Job job) {
    job.built = null;
    try {
      job.built = build(job.source, job.entry);
    } catch (RuntimeException e) {
      job.failure = e;
    }
  }

  private Built build(String source, String name) {
    KernelCompiler.Compiled compiled = Signals.preserving(() -> compiler.fromSource(source, name));
    made.accept(compiled);
    return new Built(compiled, name, new Program(compiled));
  }
}
