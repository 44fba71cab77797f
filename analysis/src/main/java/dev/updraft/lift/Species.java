package dev.updraft.lift;

import dev.updraft.ir.Element;

/**
 * A species of the Vector API.
 *
 * @param largest whether it is the one of {@code S_Max_BIT}, whose vectors the JDK keeps apart from
 *     all others even where they are as long
 */
record Species(Element element, int lanes, boolean largest) {
  int bits() {
    return lanes * element.bytes() * Byte.SIZE;
  }

  /** The species of the same shape with another type of lane. */
  Species withLanes(Element other) {
    return new Species(other, bits() / Byte.SIZE / other.bytes(), largest);
  }
}
