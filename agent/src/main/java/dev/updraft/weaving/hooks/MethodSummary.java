package dev.updraft.weaving.hooks;

import java.util.List;

/**
 * What a method does, with all that it calls. Only {@code harmless} is a proof; the rest are
 * guesses that decide what is worth weaving.
 *
 * @param harmless it touches no array of numbers, runs no unknown code and does not synchronise
 * @param transparent short of throwing, it calls nothing that cannot be seen into
 * @param leads it may reach a loop
 * @param streamHosts the methods in which it hands a loop to the JDK
 */
record MethodSummary(
    boolean harmless, boolean transparent, boolean leads, List<MethodName> streamHosts) {
  static final MethodSummary UNKNOWN = new MethodSummary(false, false, false, List.of());
}
