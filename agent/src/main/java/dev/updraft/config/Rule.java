package dev.updraft.config;

import dev.updraft.ir.MathMode;
import java.util.List;
import java.util.Optional;

/** One entry of {@code offload}: the methods that it marks, and what the user promises of them. */
public record Rule(
    MethodPattern method,
    MathMode math,
    boolean reassociate,
    boolean privateState,
    List<ArrayName> resident,
    List<ArrayName> create,
    List<DeclaredSection> copyin,
    List<DeclaredSection> copyout,
    List<DeclaredSection> copy,
    List<LoopRule> loops) {

  /** Marks no method and promises nothing. */
  public static final Rule STRICT = marking(MethodPattern.NONE);

  public Rule {
    resident = List.copyOf(resident);
    create = List.copyOf(create);
    copyin = List.copyOf(copyin);
    copyout = List.copyOf(copyout);
    copy = List.copyOf(copy);
    loops = List.copyOf(loops);
  }

  /** A rule that has only its {@code method} key. */
  public static Rule marking(MethodPattern method) {
    return new Rule(
        method,
        MathMode.EXACT,
        false,
        false,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of());
  }

  /** The first entry of {@code loops} that names the loop with this line or this index. */
  public Optional<LoopRule> loopAt(int line, int index) {
    for (LoopRule loop : loops) {
      if (loop.names(line, index)) {
        return Optional.of(loop);
      }
    }
    return Optional.empty();
  }
}
