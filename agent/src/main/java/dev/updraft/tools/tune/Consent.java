package dev.updraft.tools.tune;

import java.util.Locale;

/** What a user has to accept before a key is turned on, in the order in which keys are tried. */
public enum Consent {
  REASSOCIATE("Floating-point sums are added in another order, so their last bits may differ."),
  SPEC("The results of exp, sin and the like may differ by as much as Math's Javadoc allows."),
  INDEPENDENT(
      "This promises that no iteration depends on another. If that is not so for some input, the"
          + " results are wrong."),
  PRIVATE_STATE(
      "This promises that no reflection, serialization or native code reads the class's private"
          + " arrays. Otherwise that code sees old values."),
  RESIDENT(
      "This promises that the host never changes the arrays once they are on the device. Otherwise"
          + " the loops see old values."),
  FAST(
      "A product and a sum may round once, and the device's own exp, sin and the like are used,"
          + " which may be several ulps off.");

  final String risk;

  Consent(String risk) {
    this.risk = risk;
  }

  boolean isPromise() {
    return this == INDEPENDENT || this == PRIVATE_STATE || this == RESIDENT;
  }

  /** Its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
