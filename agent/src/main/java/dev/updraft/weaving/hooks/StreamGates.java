package dev.updraft.weaving.hooks;

import dev.updraft.pipeline.PipelineShape;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.LoopWeight;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The gates of one stream loop in the program. There is one for each {@link StreamTemplates
 * template}, both in order and in any order.
 */
final class StreamGates {
  private static final int GUESSED_OPERATIONS = 30;

  final String site;

  private final Map<Object, Optional<Gate>> ordered = new ConcurrentHashMap<>();
  private final Map<Object, Optional<Gate>> unordered = new ConcurrentHashMap<>();

  StreamGates(String site) {
    this.site = site;
  }

  /** {@code flat} says whether the function that the loop calls leads to no loop of its own. */
  @Nullable Gate gate(
      WeavingEnvironment environment, Object template, boolean inAnyOrder, BooleanSupplier flat) {
    Map<Object, Optional<Gate>> gates = inAnyOrder ? unordered : ordered;
    Optional<Gate> gate = gates.get(template);
    if (gate == null) {
      LoopOutline outline =
          new LoopOutline(
              site,
              0,
              new LoopWeight(GUESSED_OPERATIONS, flat.getAsBoolean(), false, 0),
              formOf(template, inAnyOrder),
              () -> StreamTemplates.site(environment.classes, template, site, inAnyOrder));
      gate =
          gates.computeIfAbsent(
              template, name -> Optional.ofNullable(environment.gateFor(outline)));
    }
    return gate.orElse(null);
  }

  boolean isEmpty() {
    return ordered.isEmpty() && unordered.isEmpty();
  }

  private static LoopOutline.Form formOf(Object template, boolean inAnyOrder) {
    if (template instanceof PipelineShape) {
      return inAnyOrder ? LoopOutline.Form.PARALLEL_PIPELINE : LoopOutline.Form.PIPELINE;
    }
    return inAnyOrder ? LoopOutline.Form.PARALLEL_STREAM : LoopOutline.Form.STREAM;
  }
}
