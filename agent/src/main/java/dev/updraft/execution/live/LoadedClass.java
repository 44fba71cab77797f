package dev.updraft.execution.live;

import dev.updraft.flow.SourceNames;
import dev.updraft.ir.NodeKind;

/** A class of the running program. */
record LoadedClass(Class<?> type) implements NodeKind.ClassRef {
  static Class<?> of(NodeKind.ClassRef reference) {
    return ((LoadedClass) reference).type;
  }

  @Override
  public String name() {
    return SourceNames.ofClass(type.getName());
  }
}
