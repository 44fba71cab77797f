package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import java.util.List;

/** An integer is this affine form within this zone. */
record Piece(Zone zone, Linear value) {
  static List<Piece> constant(long value) {
    return List.of(new Piece(Zone.ALL, Linear.constant(value)));
  }
}
