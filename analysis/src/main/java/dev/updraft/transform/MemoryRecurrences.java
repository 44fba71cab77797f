package dev.updraft.transform;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Turns a load of what the iteration before has stored into a carried value, as predictive
 * commoning does. So
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) offsets[i + 1] = offsets[i] + counts[i];
 * }</pre>
 *
 * shows as a sum.
 */
final class MemoryRecurrences {
  private final List<Statement> before = new ArrayList<>();
  private Loop loop;

  MemoryRecurrences(DependentLoop whole) {
    loop = whole.loop();
    List<Loop> counters = LoopCode.within(whole.around(), loop);
    List<Access> stores = whole.stores();
    for (Access store : stores) {
      boolean isOnlyStore =
          stores.stream().filter(other -> other.memory().equals(store.memory())).count() == 1;
      // A narrower element would cut the value as it is stored.
      if (isOnlyStore
          && store.memory().element().bytes() >= Integer.BYTES
          && store.guard().isTrue()
          && store.subscripts().stream().allMatch(one -> LoopCode.isKnown(one, counters))) {
        for (Statement earlier : loop.body().subList(0, Math.max(0, loop.body().indexOf(store)))) {
          if (earlier instanceof Access load && load.guard().isTrue() && follows(load, store)) {
            carry(load, store);
          }
        }
      }
    }
  }

  /** The loads of the first values. */
  List<Statement> before() {
    return List.copyOf(before);
  }

  Loop loop() {
    return loop;
  }

  private boolean follows(Access load, Access store) {
    Expr counter = loop.counter();
    return load.memory().equals(store.memory())
        && IntStream.range(0, load.subscripts().size())
            .allMatch(
                i -> {
                  Expr next = load.subscripts().get(i).replace(counter, counter.plus(1));
                  return Polynomial.difference(next, store.subscripts().get(i)).is(0);
                });
  }

  private void carry(Access load, Access store) {
    Expr counter = loop.counter();
    Expr first = counter.pool().variable(load.value().kind());
    before.add(
        load.withValue(first)
            .map(new Substitution().put(counter, counter.like(0)))
            .guardedBy(loop.entered()));
    List<Statement> body = new ArrayList<>(loop.body());
    body.remove(load);
    Loop.Carried value =
        new Loop.Carried(load.value(), first, store.value(), first.pool().variable(first.kind()));
    loop = loop.with(LoopCode.concat(loop.carried(), List.of(value)), body);
  }
}
