package dev.updraft.execution.live;

import dev.updraft.ir.Definition;
import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import dev.updraft.lift.DefinitionLifter;
import dev.updraft.weaving.classes.MethodCode;
import dev.updraft.weaving.gate.LiveValues;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The code of {@code StrictMath}'s functions in this JDK. Each is lifted when a kernel needs it.
 */
final class StrictDefinitions {
  private final LiveProgram program;
  private final Map<Op, Definition> lifted = new EnumMap<>(Op.class);

  StrictDefinitions(LiveProgram program) {
    this.program = program;
  }

  /** Empty for any other operator, and for a function that is native, as most are in JDK 17. */
  Optional<Supplier<Definition>> of(Op op) {
    return Optional.of(op)
        .filter(Intrinsics::isStrict)
        .flatMap(strict -> Intrinsics.method(strict, Kind.DOUBLE))
        .flatMap(named -> program.classes.code(StrictMath.class, named.name(), named.descriptor()))
        .filter(MethodCode::hasBody)
        .map(code -> () -> lift(op, code));
  }

  private synchronized Definition lift(Op op, MethodCode code) {
    return lifted.computeIfAbsent(
        op,
        key -> {
          EntryValues statics = new EntryValues(program, new LiveValues(0), null, "");
          return DefinitionLifter.lift(
              LiveWorld.method(code), new LiveWorld(program, statics, true));
        });
  }
}
