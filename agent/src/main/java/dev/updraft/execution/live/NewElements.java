package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NewValue;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import org.jspecify.annotations.Nullable;

/** Builds the objects and arrays that a launch stores in the elements along one path. */
final class NewElements {

  private final ProvedEntry launch;
  private final Memory memory;
  private final byte[] flags;
  private final @Nullable Object[] containers;
  private final int pitch;
  private final ValueBuilders values;
  private final ValueBuilders.Builder builder;
  private final @Nullable Object[] built;

  /** Comes before the launch. Throws {@link Refused} if an array cannot hold such values. */
  NewElements(ProvedEntry launch, Memory memory, NewValue value) {
    this.launch = launch;
    this.memory = memory;
    values = new ValueBuilders(launch);
    flags = (byte[]) values.source(memory);
    AccessPath path = memory.layout().path();
    int level = path.length() - 1;
    RowSnapshot rows =
        HostData.snapshot(memory.root(), memory.extents(), path.prefix(level), launch.values());
    containers = rows.level(level);
    pitch = rows.extent(level);
    Class<?> type = values.typeOf(value);
    for (Object container : containers) {
      if (container != null && !container.getClass().getComponentType().isAssignableFrom(type)) {
        throw new Refused(
            Refusal.EXCEPTION, memory.root() + " cannot hold a " + type.getTypeName());
      }
    }
    builder = values.builderOf(value);
    built = new Object[flags.length];
  }

  /** Comes after the launch, and changes nothing that the program can see. */
  void build() {
    values.download();
    launch
        .binding()
        .section(memory)
        .mayWrite()
        .forEachRun(
            (first, end) -> {
              for (int slot = (int) first; slot < end; slot++) {
                built[slot] = flags[slot] == 0 ? null : builder.build(slot);
              }
            });
  }

  /** Stores what has been built. */
  void publish() {

    for (int row = 0; row < containers.length; row++) {
      if (containers[row] instanceof Object[] container) {
        launch.scope().allocations().escaped(container);
        for (int i = 0; i < pitch; i++) {
          Object value = built[row * pitch + i];
          if (value != null) {
            container[i] = value;
          }
        }
      }
    }
  }
}
