package dev.updraft.tools.scan;

import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Refusal;
import java.util.Optional;

/** Says which loops could be offloaded. */
public interface OffloadCheck {
  /** Why a loop stays on the JVM, or empty if it need not. */
  Optional<Refusal> refusal(MethodFlow flow, NaturalLoop loop);
}
