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

  /** The threads of the whole launch along each axis. */
  public long[] threads() {
    return new long[] {(long) groupsX * width, (long) groupsY * height, groupsZ};
  }

  /** The threads of one group along each axis. */
  public long[] group() {
    return new long[] {width, height, 1};
  }
}
