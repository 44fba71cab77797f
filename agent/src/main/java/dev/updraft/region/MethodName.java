package dev.updraft.region;

import dev.updraft.classes.Classes;
import dev.updraft.classes.Code;
import java.util.Optional;

/** Names a method without keeping its code on the heap. */
record MethodName(Class<?> owner, String name, String descriptor, boolean isStatic) {
  static MethodName of(Code code) {
    return new MethodName(code.owner(), code.method().name, code.method().desc, code.isStatic());
  }

  Optional<Code> code(Classes classes) {
    return classes.code(owner, name, descriptor);
  }
}
