package dev.updraft.execution.live;

import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NewValue;
import dev.updraft.section.IndexSet;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves the data of one launch between the program's objects and the arrays that it runs on. */
public final class ObjectTransfers {
  private final ProvedEntry launch;
  private final List<NewElements> results = new ArrayList<>(0);
  private @Nullable PendingAppends appends;
  private boolean gathered;

  public ObjectTransfers(ProvedEntry launch) {
    this.launch = launch;
  }

  /** Whether the launch stores references. */
  public boolean makesObjects() {
    return launch.data().stream().anyMatch(one -> one.memory().layout() instanceof Layout.Results);
  }

  /** Comes before the launch, wherever it runs. Throws {@link Refused} if it cannot run. */
  public void gather() {
    for (int i = 0; i < launch.data().size() && !gathered; i++) {
      HostData data = launch.data().get(i);
      if (data.column() != null) {
        data.column()
            .gather(launch.binding().section(data.memory()), launch.scope(), launch.site());
      } else if (data.memory().layout() instanceof Layout.Results flags
          && flags.value() != null
          && !launch.binding().section(data.memory()).mayWrite().isEmpty()) {
        expect(data.memory(), flags.value());
      }
    }
    gathered = true;
  }

  private void expect(Memory flags, NewValue value) {
    if (value instanceof NewValue.Append call) {
      appends = appends == null ? new PendingAppends(launch) : appends;
      appends.expect(flags, call);
    } else {
      results.add(new NewElements(launch, flags, value));
    }
  }

  /** Comes after a launch that did not fault. */
  public void scatter() {
    try {
      for (int i = 0; i < launch.data().size(); i++) {
        HostData data = launch.data().get(i);
        if (data.column() != null) {
          data.column()
              .scatter(launch.binding().section(data.memory()), launch.scope(), launch.site());
        }
      }
      results.forEach(NewElements::build);
      if (appends != null) {
        appends.build();
      }
    } catch (RuntimeException e) {
      // The original loop must not run again after these stores.
      throw new InternalError(launch.site() + " could not store its results", e);
    }
  }

  /** Stores the new objects, once nothing more is read from the heap as it was at entry. */
  public void publish() {
    // As at the end of a constructor, no thread may see an object before its final fields.
    VarHandle.storeStoreFence();
    results.forEach(NewElements::publish);
    if (appends != null) {
      appends.publish();
    }
  }

  /** Copies to the arrays what the original loop has stored in the objects. */
  public void gatherStores() {
    for (HostData data : launch.data()) {
      if (data.column() != null) {
        IndexSet stored = launch.binding().section(data.memory()).mayWrite();
        data.column().refresh(stored, launch.scope(), launch.site());
      }
    }
  }
}
