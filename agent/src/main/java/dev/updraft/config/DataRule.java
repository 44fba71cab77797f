package dev.updraft.config;

import java.util.List;

/**
 * One entry of {@code data}: arrays whose life on the device follows the program's own methods.
 *
 * @param enter counted, after the method returns
 * @param finalizes the key {@code finalize}: an exit ignores the count
 * @param updateHost before the method runs
 * @param updateDevice after the method returns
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
