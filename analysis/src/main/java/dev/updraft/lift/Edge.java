package dev.updraft.lift;

import dev.updraft.ir.Expr;
import java.util.List;

/** A control-flow edge: it is taken where the guard holds, and then passes on this frame. */
record Edge(Expr guard, FrameState frame) {

  /** Joins edges of which at most one is taken. */
  static Edge join(List<Edge> edges) {
    Edge joined = edges.get(edges.size() - 1);
    for (int i = edges.size() - 2; i >= 0; i--) {
      Edge edge = edges.get(i);
      Expr either = edge.guard.or(joined.guard);
      joined = new Edge(either, edge.frame.orElse(edge.guard.given(either), joined.frame));
    }
    return joined;
  }
}
