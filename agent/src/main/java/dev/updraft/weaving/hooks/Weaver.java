package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.MethodCode;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Weaves the methods of loaded classes when a region first needs them. */
public interface Weaver {
  /** The woven version that new calls of a method run, if there is one. */
  @Nullable MethodEntry woven(MethodCode method);

  /**
   * As {@link #woven}, after weaving the method if that is possible.
   *
   * @param urgent whether to do so even if a loop of the class is running, which the JVM will then
   *     compile no further
   * @param others methods to weave at the same time if they are of the same class, since each
   *     rewriting discards the class's compiled code
   */
  @Nullable MethodEntry weave(MethodCode method, boolean urgent, Supplier<List<MethodCode>> others);

  /**
   * Takes back what {@link #weave} has done, and returns whether the method now has its original
   * code. That fails once guards are enabled, and if the method is also woven for another reason.
   */
  boolean restore(MethodCode code);
}
