package dev.updraft.backend;

/** The threads of a launch: groups of {@code width} by {@code height} threads, in three axes. */
public record Grid(int groupsX, int groupsY, int groupsZ, int width, int height) {
  /** A line of groups. */
  public static Grid line(int groups, int width) {
    return new Grid(groups, 1, 1, width, 1);
  }

  /** Whether it has no threads, so that a launch has nothing to do. */
  public boolean isEmpty() {
    return groupsX == 0 || groupsY == 0 || groupsZ == 0;
  }

  /** Stores the threads of the whole launch and of one group, along each of the three axes. */
  public void sizes(long[] threads, long[] group) {
    threads[0] = (long) groupsX * width;
    threads[1] = (long) groupsY * height;
    threads[2] = groupsZ;
    group[0] = width;
    group[1] = height;
    group[2] = 1;
  }
}
