package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.MethodCode;
import org.jspecify.annotations.Nullable;

/** Weaves the methods of loaded classes when a region first needs them. */
public interface Weaver {
  /** The woven version that new calls of a method run, if there is one. */
  @Nullable MethodEntry woven(MethodCode method);

  /**
   * As {@link #woven}, after weaving the method if that is possible.
   *
   * @param urgent whether to do so even if a loop of the class is running on this thread, which the
   *     JVM will then compile no further
   */
  @Nullable MethodEntry weave(MethodCode method, boolean urgent);
}
