package dev.updraft.plan;

import dev.updraft.ir.Access;

/** Says in the source's words how two iterations depend on each other. */
public final class DependenceText {
  private DependenceText() {}

  /** The other access comes {@code distance} iterations after the store; 0 if that is not known. */
  public static String describe(Access store, Access other, int distance) {
    String who =
        switch (distance) {
          case 0 -> "another iteration";
          case 1 -> "the next iteration";
          case -1 -> "the iteration before";
          default -> distance > 0 ? "a later iteration" : "an earlier iteration";
        };
    String as =
        other.origin().text().equals(store.origin().text())
            ? ""
            : "as " + other.origin().text() + " ";
    return store.origin()
        + (distance == 0 ? " may be " : " is ")
        + (other.isLoad() ? "read " : "stored ")
        + as
        + "by "
        + who;
  }
}
