package dev.updraft.plan;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import java.util.List;
import java.util.Map;

/**
 * What must hold of a loop's dependences for a transformation of it to keep its results. The
 * transformation is chosen for the sizes of one entry, so binding proves this anew for all others.
 *
 * @param around the loops that the host repeats around it, the outermost first
 * @param loop the loop as it was before the transformation
 */
public record Legality(List<Loop> around, Loop loop, Claim claim) {
  /** A statement about one execution of the loop. */
  public sealed interface Claim {}

  /** No access of these sinks depends on an earlier access of these sources. */
  public record Independent(List<Access> sources, List<Access> sinks) implements Claim {}

  /**
   * Where an access depends on one of an earlier iteration, it has the later time.
   *
   * @param times each is an int in the counters of the loops around the access
   */
  public record OrderedBy(Map<Access, Expr> times) implements Claim {}

  /**
   * Where an access depends on an earlier one, it has the later front, or else the same point.
   * Accesses with the same position must follow each other in the code.
   */
  public record InFronts(Map<Access, Position> positions) implements Claim {}

  /** When and where an access runs, as ints in the counters of the loops around it. */
  public record Position(Expr front, List<Expr> point) {}

  /**
   * Where an access depends on one of another point, its window opens after that one's has closed.
   */
  public record InWindows(Map<Access, Window> windows) implements Claim {}

  /**
   * The times between which an access runs, as ints in the counters of the loops around it.
   *
   * @param part accesses of one part share a point if they agree in {@code depth} loops, counted
   *     from the transformed one
   */
  public record Window(int part, int depth, Expr earliest, Expr latest) {}

  /** No fault of the loop can happen. Such a loop is made to state a bound, and never runs. */
  public record NoFault() implements Claim {}
}
