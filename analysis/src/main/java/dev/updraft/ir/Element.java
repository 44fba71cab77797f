package dev.updraft.ir;

/** The element type of a primitive array. */
public enum Element {
  BOOLEAN('Z', 1),
  BYTE('B', 1),
  CHAR('C', 2),
  SHORT('S', 2),
  INT('I', 4),
  LONG('J', 8),
  FLOAT('F', 4),
  DOUBLE('D', 8);

  private final char descriptor;
  private final int bytes;

  Element(char descriptor, int bytes) {
    this.descriptor = descriptor;
    this.bytes = bytes;
  }

  public char descriptor() {
    return descriptor;
  }

  public int bytes() {
    return bytes;
  }

  /** The kind of a loaded element. */
  public Kind kind() {
    return Kind.ofDescriptor(descriptor);
  }

  /** The element that keeps a number or a truth value as it is. */
  public static Element holding(Kind kind) {
    return kind == Kind.BOOL ? INT : valueOf(kind.name());
  }

  public static Element ofDescriptor(char descriptor) {
    for (Element element : values()) {
      if (element.descriptor == descriptor) {
        return element;
      }
    }
    throw new IllegalArgumentException("not a primitive type: " + descriptor);
  }
}
