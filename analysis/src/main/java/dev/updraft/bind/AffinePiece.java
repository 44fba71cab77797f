package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import java.util.List;

/** One piece of a piecewise affine value: within the domain, the value has this form. */
record AffinePiece(IterationDomain domain, Linear value) {
  static List<AffinePiece> constant(long value) {
    return List.of(new AffinePiece(IterationDomain.ALL, Linear.constant(value)));
  }
}
