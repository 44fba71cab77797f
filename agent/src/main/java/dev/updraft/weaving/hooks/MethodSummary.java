package dev.updraft.weaving.hooks;

import java.util.List;

/**
 * What a method and all its callees do. Only {@code harmless} is proved; the rest are estimates
 * that decide what is worth weaving.
 *
 * @param harmless it touches no array of numbers, runs no unknown code and does not synchronise
 * @param transparent except on paths that throw, it calls only code that the agent can analyse
 * @param mayReachLoop it may reach a loop that may pay
 * @param streamHosts the methods in which it passes a loop to the JDK, as a stream or {@code
 *     setAll}
 */
record MethodSummary(
    boolean harmless, boolean transparent, boolean mayReachLoop, List<MethodName> streamHosts) {
  static final MethodSummary UNKNOWN = new MethodSummary(false, false, false, List.of());
}
