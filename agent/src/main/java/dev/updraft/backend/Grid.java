package dev.updraft.backend;

/** The threads of a launch: groups of {@code width} by {@code height} threads, in three axes. */
public record Grid(int groupsX, int groupsY, int groupsZ, int width, int height) {
  /** A line of groups. */
  public static Grid line(int groups, int width) {
    return new Grid(groups, 1, 1, width, 1);
  }
}
