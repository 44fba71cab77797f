package dev.updraft.codegen;

import java.util.ArrayList;
import java.util.List;

/**
 * Moves runs of steps into functions of their own, until none is heavier than a limit. A weight
 * counts the nodes of terms, each of which takes one to a few bytes of bytecode. A loop that fits
 * stays whole.
 */
public final class Outlining {
  private static final int PER_STEP = 3;

  private Outlining() {}

  /** The same steps, with a weight of at most {@code limit}. */
  public static List<Step> fit(List<Step> steps, int limit) {
    if (weight(steps) <= limit) {
      return steps;
    }
    List<Step> fitted = new ArrayList<>();
    for (Step step : steps) {
      if (step instanceof Step.If branch) {
        fitted.add(new Step.If(branch.condition(), fit(branch.steps(), limit)));
      } else if (step instanceof Step.For loop) {
        fitted.add(
            new Step.For(loop.counter(), loop.trips(), fit(loop.steps(), limit), loop.again()));
      } else {
        fitted.add(step);
      }
    }
    while (weight(fitted) > limit) {
      fitted = outline(fitted, limit);
    }
    return fitted;
  }

  public static int weight(List<Step> steps) {
    return steps.stream().mapToInt(Outlining::weight).sum();
  }

  private static int weight(Step step) {
    if (step instanceof Step.Assign assign) {
      return PER_STEP + assign.value().size();
    } else if (step instanceof Step.MemoryAccess access) {
      int place = access.place().stream().mapToInt(Term::size).sum();
      return (access.fault() == 0 ? 1 : 3) * PER_STEP + place + access.value().size();
    } else if (step instanceof Step.If branch) {
      return PER_STEP + branch.condition().size() + weight(branch.steps());
    } else if (step instanceof Step.For loop) {
      return 3 * PER_STEP + loop.again().size() + weight(loop.steps());
    }
    return PER_STEP;
  }

  private static List<Step> outline(List<Step> steps, int limit) {
    List<Step> calls = new ArrayList<>();
    for (int from = 0, to = 0; from < steps.size(); from = to) {
      int weight = weight(steps.get(to++));
      while (to < steps.size() && weight + weight(steps.get(to)) <= limit) {
        weight += weight(steps.get(to++));
      }
      calls.add(new Step.Outlined(steps.subList(from, to)));
    }
    return calls;
  }
}
