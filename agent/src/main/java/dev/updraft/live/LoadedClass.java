package dev.updraft.live;

import dev.updraft.ir.Head;

/** A class of the running program. */
public record LoadedClass(Class<?> type) implements Head.ClassRef {
  static Class<?> of(Head.ClassRef reference) {
    return ((LoadedClass) reference).type;
  }

  @Override
  public String name() {
    return type.getName();
  }
}
