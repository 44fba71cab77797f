package dev.updraft.backend.select;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.DeviceException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Picks one of a runtime's devices by the config key {@code device}. */
final class DeviceChoice {
  private DeviceChoice() {}

  /**
   * The first GPU that fits, or else the first device that does. A number is an index if the list
   * is that long, and otherwise a part of a name, such as 4090.
   *
   * @throws DeviceException listing the devices, if none fits
   */
  static AvailableDevice among(
      String backend, List<AvailableDevice> offers, @Nullable String wanted) {
    if (wanted != null && wanted.matches("[0-9]{1,2}")) {
      int index = Integer.parseInt(wanted);
      if (index < offers.size()) {
        return offers.get(index);
      }
    }
    List<AvailableDevice> fitting = offers.stream().filter(offer -> fits(offer, wanted)).toList();
    if (fitting.isEmpty()) {
      String known =
          IntStream.range(0, offers.size())
              .mapToObj(index -> index + ": " + label(offers.get(index)))
              .collect(Collectors.joining("; "));
      throw new DeviceException(backend + " has no device '" + wanted + "'. It has " + known);
    }
    return fitting.stream().filter(AvailableDevice::gpu).findFirst().orElse(fitting.get(0));
  }

  static String label(AvailableDevice offer) {
    return offer.name() + " (" + offer.platform() + ")";
  }

  private static boolean fits(AvailableDevice offer, @Nullable String wanted) {
    // A single digit is in nearly every name, so it can only have been meant as an index.
    return wanted == null
        || (!wanted.matches("[0-9]")
            && label(offer).toLowerCase(Locale.ROOT).contains(wanted.toLowerCase(Locale.ROOT)));
  }
}
