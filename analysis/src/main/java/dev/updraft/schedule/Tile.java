package dev.updraft.schedule;

/**
 * The points that are computed together: so many along the first axis, in so many neighbouring
 * rows. The columns of a single thread are a group's width apart; those of a {@link WorkGroup}
 * adjoin.
 */
public record Tile(int columns, int rows) {
  public static final Tile POINT = new Tile(1, 1);

  /** The width of a group in which each thread has several columns. */
  public static final int WIDTH = 32;

  int size() {
    return columns * rows;
  }

  @Override
  public String toString() {
    return columns + "x" + rows;
  }
}
