package dev.updraft.plan;

import java.util.Set;

/**
 * What the config allows for a nest.
 *
 * @param independent no iteration of the outermost loop depends on another
 * @param inOrder the inner loops that must not be spread over threads, by their origins' texts
 * @param collapse the most loops to spread over threads
 */
public record Promises(
    boolean reassociate, boolean independent, Set<String> inOrder, int collapse) {
  public static final int MOST_AXES = 4;
  public static final Promises NONE = new Promises(false, false, Set.of(), MOST_AXES);
}
