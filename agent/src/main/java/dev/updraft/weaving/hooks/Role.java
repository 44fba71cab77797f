package dev.updraft.weaving.hooks;

import dev.updraft.config.DataRule;
import dev.updraft.config.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a method is woven.
 *
 * @param rule the rule that marks the method or, for a lambda's body, the method that it is written
 *     in. It is {@link Rule#STRICT} for a method that only overrides a marked one
 * @param named whether the rule names this very method
 * @param opensRegion whether it is a region of its own when no region calls it
 * @param keepsPrivateState whether it can reach an array that {@code private-state} covers
 * @param data the config's {@code data} entries that name it
 */
public record Role(
    @Nullable Rule rule,
    boolean named,
    boolean opensRegion,
    boolean keepsPrivateState,
    List<DataRule> data) {

  /** A method that only ever joins its caller's region. */
  public static final Role CALLEE = new Role(null, false, false, false, List.of());

  /** Whether it is marked only as an override, or lies in one, and so has no keys of its own. */
  boolean isOverride() {
    return rule == Rule.STRICT;
  }

  /** Whether the config has data clauses for this method's variables. */
  public boolean declares() {
    return rule != null && named && declares(rule);
  }

  /** Whether the config names data under {@code create} for this method. */
  public boolean creates() {
    return rule != null && named && !rule.create().isEmpty();
  }

  static boolean declares(Rule rule) {
    return !(rule.resident().isEmpty()
        && rule.create().isEmpty()
        && rule.copyin().isEmpty()
        && rule.copyout().isEmpty()
        && rule.copy().isEmpty());
  }
}
