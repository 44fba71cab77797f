package dev.updraft.weaving.hooks;

import dev.updraft.pipeline.PipelineShape;
import dev.updraft.weaving.gate.LiveValues;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of the JDK that stands for a loop.
 *
 * @param template a {@link PipelineShape}, or the name of one of the {@link StreamTemplates}
 * @param functions what the loop calls in each iteration
 * @param inAnyOrder whether the JDK would run the iterations on several threads
 * @param values gives the loop's variables, or null if the heap has no room for them
 */
record StreamLoop(
    Object template,
    List<Callback> functions,
    long span,
    boolean inAnyOrder,
    Supplier<@Nullable LiveValues> values) {
  /** A function of the program's, and how the loop calls it. */
  record Callback(Object function, CallResolver.Call call) {}

  /** A loop of the {@link StreamTemplates}. */
  static StreamLoop of(LiveValues values, Object function, long span, boolean inAnyOrder) {
    List<Callback> functions = List.of(new Callback(function, StreamTemplates.callOf(values)));
    return new StreamLoop(
        StreamTemplates.choose(values), functions, span, inAnyOrder, () -> values);
  }
}
