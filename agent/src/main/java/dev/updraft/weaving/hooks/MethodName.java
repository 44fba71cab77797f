package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.MethodCode;
import java.util.Optional;

/** Names a method without keeping its code on the heap. */
record MethodName(Class<?> owner, String name, String descriptor, boolean isStatic) {
  static MethodName of(MethodCode code) {
    return new MethodName(code.owner(), code.method().name, code.method().desc, code.isStatic());
  }

  Optional<MethodCode> code(Classes classes) {
    return classes.code(owner, name, descriptor);
  }
}
