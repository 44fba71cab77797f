package dev.updraft.lift;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.List;

/** An array that is known at entry, and the path and indices that lead from it to a reference. */
record Route(Expr root, AccessPath path, List<Expr> subscripts) {
  Route then(AccessPath steps, Expr subscript) {
    AccessPath longerPath = path;
    for (AccessPath.Step step : steps.steps()) {
      longerPath = longerPath.then(step);
    }
    List<Expr> longer = new ArrayList<>(subscripts);
    longer.add(subscript);
    return new Route(root, longerPath, List.copyOf(longer));
  }

  Route then(Expr subscript) {
    return then(AccessPath.ofRank(1), subscript);
  }

  Route then(NodeKind.Member field) {
    return new Route(root, path.then(new AccessPath.Field(field)), subscripts);
  }

  /** The route without its indices, which stands for all the references at the end of the path. */
  Route all() {
    return new Route(root, path, List.of());
  }

  /** A node that describes all the references at the end of the path. */
  Expr describe(NodeKind node, Kind kind) {
    return root.pool().make(node, kind, List.of(root));
  }

  /** For each subscript, the length of the longest array that it is applied to. */
  List<Expr> extents() {
    return root.nodeKind() instanceof NodeKind.Appended ? root.operands() : path.extents(root);
  }

  /** Whether one object occurs twice at the end of the path. */
  Expr repeats() {
    return path.rank() == 0
        ? root.pool().truth(false)
        : describe(new NodeKind.Repeats(path), Kind.BOOL);
  }

  /** Whether one object lies at the end of both paths. */
  Expr shares(Route other) {
    return root.pool()
        .make(new NodeKind.Shares(path, other.path), Kind.BOOL, List.of(root, other.root));
  }

  /** The indices at which the path first leads to an object. The first is negative if none do. */
  List<Expr> indicesOf(Expr object) {
    Exprs pool = root.pool();
    Expr position = pool.make(new NodeKind.Position(path), Kind.INT, List.of(root, object));
    List<Expr> extents = extents();
    List<Expr> indices = new ArrayList<>();
    for (int i = extents.size() - 1; i > 0; i--) {
      indices.add(0, pool.apply(Op.FLOOR_MOD, position, extents.get(i)));
      position = pool.apply(Op.FLOOR_DIV, position, extents.get(i));
    }
    indices.add(0, position);
    return List.copyOf(indices);
  }

  /** Where the route has these indices. */
  Expr hasIndices(List<Expr> others) {
    Expr same = root.pool().truth(true);
    for (int i = 0; i < subscripts.size(); i++) {
      same = same.and(subscripts.get(i).equalTo(others.get(i)));
    }
    return same;
  }

  /** Such as {@code bodies[].x}. */
  String name() {
    return root.toString() + path;
  }
}
