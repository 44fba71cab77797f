package dev.updraft.backend.opencl;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jocl.NativePointerObject;

/** Puts a driver's handles into JOCL's objects. */
final class Handles {
  private static final VarHandle POINTER = pointer();

  private Handles() {}

  /** Makes an object stand for a handle, without allocating, and returns it. */
  static <T extends NativePointerObject> T set(T object, long handle) {
    POINTER.set((NativePointerObject) object, handle);
    return object;
  }

  private static VarHandle pointer() {
    try {
      return MethodHandles.privateLookupIn(NativePointerObject.class, MethodHandles.lookup())
          .findVarHandle(NativePointerObject.class, "nativePointer", long.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("JOCL keeps its handles elsewhere", e);
    }
  }
}
