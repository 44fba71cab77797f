package dev.updraft.execution.live;

import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.weaving.classes.FieldReader;

/** A field of the running program. */
record LoadedField(FieldReader reader) implements NodeKind.Member {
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
