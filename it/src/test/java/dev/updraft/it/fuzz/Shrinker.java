package dev.updraft.it.fuzz;

import dev.updraft.it.fuzz.Bench.Result;
import dev.updraft.it.fuzz.Tree.Edit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Makes a failing program as small as it can while it still fails. */
final class Shrinker {
  /** Runs programs, and gives their results in the same order. */
  interface Judge {
    List<Result> run(List<Program> programs) throws IOException;
  }

  private static final int BATCH = 24;

  private final Judge judge;
  private Result smallest;

  private Shrinker(Judge judge, Result failure) {
    this.judge = judge;
    smallest = failure;
  }

  static Result shrink(Judge judge, Result failure) throws IOException {
    Shrinker shrinker = new Shrinker(judge, failure);
    long seed = failure.program().seed();
    shrinker.takeLastFailing(Stream.of(71, 21, 6).map(trips -> Program.of(seed, trips)).toList());
    String before;
    do {
      before = shrinker.text();
      shrinker.tryEveryEdit();
    } while (!shrinker.text().equals(before));
    return shrinker.smallest;
  }

  /** Starting a JVM costs more than a program does, so edits are tried many at a time. */
  private void tryEveryEdit() throws IOException {
    List<Edit> edits = new ArrayList<>(smallest.program().code().edits());
    edits.sort(Comparator.comparingInt(Edit::saving).reversed());
    while (!edits.isEmpty()) {
      List<Edit> batch = edits.subList(0, Math.min(BATCH, edits.size()));
      List<Result> results = judge.run(batch.stream().map(smallest.program()::with).toList());
      List<Program> combined = new ArrayList<>();
      Program edited = smallest.program();
      for (int i = 0; i < results.size(); i++) {
        if (stillFails(results.get(i))) {
          smallest = combined.isEmpty() ? results.get(i) : smallest;
          edited = edited.with(batch.get(i));
          combined.add(edited);
        }
      }
      if (combined.size() > 1) {
        takeLastFailing(combined.subList(1, combined.size()));
      }
      batch.clear();
      String text = text();
      edits.removeIf(edit -> smallest.program().code().with(edit).toString().equals(text));
    }
  }

  private void takeLastFailing(List<Program> programs) throws IOException {
    judge.run(programs).stream().filter(Shrinker::stillFails).forEach(result -> smallest = result);
  }

  /** An edit may leave a program that compiles and cannot be started, which shows nothing. */
  private static boolean stillFails(Result result) {
    return result.differs() && !result.plain().contains(NoSuchMethodException.class.getName());
  }

  private String text() {
    return smallest.program().code().toString();
  }
}
