package dev.updraft.plan;

import java.util.List;
import java.util.Set;

/**
 * What the config allows for a nest.
 *
 * @param independent no iteration of the outermost loop depends on another
 * @param inOrder the inner loops that must not be spread over threads, by their origins' texts
 * @param collapse the most loops to spread over threads
 */
public record Promises(
    boolean reassociate, boolean independent, Set<String> inOrder, int collapse, Group group) {
  public static final int MOST_AXES = 6;
  public static final Promises NONE = new Promises(false, false, Set.of(), MOST_AXES, Group.ANY);

  /**
   * The groups of threads that the user asks for.
   *
   * @param tile the threads along each loop, in the order written; empty for any
   * @param size the threads in all; 0 for any
   */
  public record Group(List<Integer> tile, int size) {
    /** The most threads that a work-group has, whatever the user asks for. */
    public static final int MOST_THREADS = 256;

    public static final Group ANY = new Group(List.of(), 0);
  }
}
