package dev.updraft.config;

import java.util.List;

/**
 * One entry of {@code data}: arrays whose lifetime on the device follows calls of the program's own
 * methods.
 *
 * @param enter the methods whose return raises the arrays' reference count
 * @param finalizes the key {@code finalize}: an exit ends the lifetime whatever the count is
 * @param updateHost the methods before which the arrays are updated on the host
 * @param updateDevice the methods after which they are updated on the device
 */
public record DataRule(
    List<ArrayName.Member> arrays,
    List<MethodPattern> enter,
    List<MethodPattern> exit,
    boolean finalizes,
    List<MethodPattern> updateHost,
    List<MethodPattern> updateDevice) {

  public DataRule {
    arrays = List.copyOf(arrays);
    enter = List.copyOf(enter);
    exit = List.copyOf(exit);
    updateHost = List.copyOf(updateHost);
    updateDevice = List.copyOf(updateDevice);
  }
}
