package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NewValue;
import dev.updraft.weaving.classes.RawField;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Builds {@link NewValue}s from the numbers that one launch leaves. */
final class ValueBuilders {
  /** Makes the value with a row-major index. */
  interface Builder {
    @Nullable Object build(int slot);
  }

  private final ProvedEntry launch;
  private final List<Object> sources = new ArrayList<>();

  ValueBuilders(ProvedEntry launch) {
    this.launch = launch;
  }

  /** Comes after the launch, before anything is built. */
  void download() {
    for (Object source : sources) {
      launch.scope().readAll(source, launch.site());
      launch.scope().allocations().dead(source);
    }
  }

  /** Comes before the launch. */
  Builder builderOf(NewValue value) {
    if (value instanceof NewValue.Instance instance) {
      return builderOf(instance);
    } else if (value instanceof NewValue.Row row) {
      return builderOf(row);
    } else if (value instanceof NewValue.Boxed boxed) {
      Object numbers = source(boxed.memory());
      return numbers instanceof int[] ints
          ? slot -> Integer.valueOf(ints[slot])
          : slot -> Long.valueOf(((long[]) numbers)[slot]);
    } else if (value instanceof NewValue.Existing existing) {
      AccessPath path = existing.path();
      @Nullable Object[] objects =
          HostData.snapshot(existing.root(), path.extents(existing.root()), path, launch.values())
              .level(path.length());
      int[] indices = (int[]) source(existing.index());
      return slot -> objects[indices[slot]];
    }
    Object known = launch.values().reference(((NewValue.Known) value).value());
    return slot -> known;
  }

  private Builder builderOf(NewValue.Instance instance) {
    List<ObjIntConsumer<Object>> setters = new ArrayList<>();
    instance
        .fields()
        .forEach(
            (member, value) -> {
              RawField field = LoadedField.readerOf(member).raw();
              if (value instanceof NewValue.Computed computed) {
                Object source = source(computed.memory());
                setters.add((object, slot) -> field.set(object, field.element(source, slot)));
              } else {
                Builder inner = builderOf(value);
                setters.add((object, slot) -> field.setReference(object, inner.build(slot)));
              }
            });
    Class<?> type = typeOf(instance);
    return slot -> {
      Object object = RawField.allocate(type);
      for (int i = 0; i < setters.size(); i++) {
        setters.get(i).accept(object, slot);
      }
      return object;
    };
  }

  private Builder builderOf(NewValue.Row row) {
    Object source = source(row.elements());
    List<Expr> extents = row.elements().extents();
    int capacity = (int) launch.values().applyAsLong(extents.get(extents.size() - 1));
    int[] lengths =
        row.length() instanceof NewValue.Computed computed
            ? (int[]) source(computed.memory())
            : null;
    Class<?> element = source.getClass().getComponentType();
    return slot -> {
      int length = lengths == null ? capacity : lengths[slot];
      Object array = Array.newInstance(element, length);
      System.arraycopy(source, slot * capacity, array, 0, length);
      return array;
    };
  }

  Class<?> typeOf(NewValue value) {
    if (value instanceof NewValue.Boxed boxed) {
      return boxed.memory().element() == Element.INT ? Integer.class : Long.class;
    }
    return value instanceof NewValue.Row row
        ? launch.data().get(launch.indexOf(row.elements())).owner().getClass()
        : LoadedClass.of(((NewValue.Instance) value).type());
  }

  Object source(Memory of) {
    Object array = launch.data().get(launch.indexOf(of)).owner();
    sources.add(array);
    return array;
  }
}
