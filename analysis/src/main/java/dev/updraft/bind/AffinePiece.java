package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import java.util.List;

/** An integer is this affine form within this zone. */
record AffinePiece(IterationDomain domain, Linear value) {
  static List<AffinePiece> constant(long value) {
    return List.of(new AffinePiece(IterationDomain.ALL, Linear.constant(value)));
  }
}
