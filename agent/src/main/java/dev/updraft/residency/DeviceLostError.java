package dev.updraft.residency;

import java.util.Collection;

/** The device failed while it held the only current copy of some elements. */
public final class DeviceLostError extends Error {
  private static final long serialVersionUID = 1L;

  public DeviceLostError(Collection<String> arrays, String cause) {
    super(
        "the device failed while it held the only current copy of "
            + String.join(", ", arrays)
            + ": "
            + cause);
  }
}
