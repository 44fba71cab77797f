package dev.updraft.live;

import dev.updraft.classes.FieldReader;
import dev.updraft.ir.Head;
import dev.updraft.ir.Kind;

/** A field of the running program. */
record LoadedField(FieldReader reader) implements Head.Member {
  @Override
  public String name() {
    return reader.name();
  }

  @Override
  public Kind kind() {
    return reader.kind();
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
