package dev.updraft.execution.live;

import dev.updraft.ir.Memory;
import dev.updraft.ir.NewValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The calls of {@code ArrayList.add} that a launch records, and that the host then makes. */
final class PendingAppends {
  private record Call(byte[] flags, ValueBuilders.Builder list, ValueBuilders.Builder element) {}

  private final ProvedEntry launch;
  private final ValueBuilders values;
  private final List<Call> calls = new ArrayList<>();

  /** Each list, followed by what is to be added to it. */
  private final List<@Nullable Object> built = new ArrayList<>();

  PendingAppends(ProvedEntry launch) {
    this.launch = launch;
    this.values = new ValueBuilders(launch);
  }

  /** Comes before the launch, for each call in the order of the code. */
  void expect(Memory flags, NewValue.Append call) {
    calls.add(
        new Call(
            (byte[]) values.source(flags),
            values.builderOf(call.list()),
            values.builderOf(call.element())));
  }

  /** Comes after the launch, and changes nothing that the program can see. */
  void build() {
    values.download();
    for (int iteration = 0, trips = launch.trips(); iteration < trips; iteration++) {
      for (int i = 0; i < calls.size(); i++) {
        Call call = calls.get(i);
        if (call.flags()[iteration] != 0) {
          built.add(call.list().build(iteration));
          built.add(call.element().build(iteration));
        }
      }
    }
  }

  @SuppressWarnings("unchecked")
  void publish() {
    for (int i = 0; i < built.size(); i += 2) {
      ((ArrayList<@Nullable Object>) Objects.requireNonNull(built.get(i))).add(built.get(i + 1));
    }
  }
}
