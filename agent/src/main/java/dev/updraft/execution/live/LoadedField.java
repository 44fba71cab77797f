package dev.updraft.execution.live;

import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.weaving.classes.FieldReader;
import org.jspecify.annotations.Nullable;

/** A field of the running program. */
record LoadedField(FieldReader reader) implements NodeKind.Member {
  static FieldReader readerOf(NodeKind.Member member) {
    return ((LoadedField) member).reader;
  }

  /**
   * The reference in a field of an object on a path. An object without the field counts as null:
   * another thread may have stored it after the classes were checked, in an element that the loop
   * does not use.
   */
  static @Nullable Object follow(FieldReader field, @Nullable Object holder) {
    return field.owner().isInstance(holder) ? field.reference(holder) : null;
  }

  @Override
  public String name() {
    return reader.sourceName();
  }

  @Override
  public boolean isCaptured() {
    return reader.isCaptured();
  }

  @Override
  public Kind kind() {
    return reader.kind();
  }

  @Override
  public String descriptor() {
    return reader.type().descriptorString();
  }

  @Override
  public boolean isFinal() {
    return reader.isFinal();
  }

  @Override
  public boolean isVolatile() {
    return reader.isVolatile();
  }
}
