package dev.updraft.schedule;

/**
 * The points that one thread computes together: so many along the first axis, a group's width
 * apart, in so many neighbouring rows.
 */
public record Tile(int columns, int rows) {
  public static final Tile POINT = new Tile(1, 1);

  /** The width of the groups of a kernel whose tile has several columns. */
  public static final int WIDTH = 32;

  int size() {
    return columns * rows;
  }
}
