package dev.updraft.weaving.hooks;

import dev.updraft.config.ArrayName;
import dev.updraft.config.DataRule;
import dev.updraft.config.MethodPattern;
import dev.updraft.residency.scope.Scope;
import java.util.List;

/** Carries out the config's {@code data} entries as the methods that they name start and end. */
final class DataDirectives {
  private DataDirectives() {}

  static void begin(RegionFrame frame) {
    Scope scope = frame.region.scope();
    for (DataRule rule : frame.method.role().data()) {
      // An update-device at the method's end also sends the elements that the method did not write,
      // so the host's copy must be current first.
      boolean updates = names(rule.updateHost(), frame) || names(rule.updateDevice(), frame);
      boolean exits = names(rule.exit(), frame);
      for (ArrayName name : updates || exits ? rule.arrays() : List.<ArrayName>of()) {
        Object array = ActivePromises.find(frame, name);
        if (updates) {
          scope.promises().updateHost(array, frame.site());
        }
        if (exits) {
          scope.promises().exitData(array, rule.finalizes(), frame.site());
        }
      }
    }
    frame.region.refresh();
  }

  static void end(RegionFrame frame, boolean returns, String site) {
    Scope scope = frame.region.scope();
    for (DataRule rule : frame.method.role().data()) {
      boolean enters = returns && names(rule.enter(), frame);
      boolean updates = names(rule.updateDevice(), frame);
      for (ArrayName name : enters || updates ? rule.arrays() : List.<ArrayName>of()) {
        Object array = ActivePromises.find(frame, name);
        if (enters) {
          scope.promises().enterData(array);
        }
        if (updates) {
          scope.promises().updateDevice(array, site);
        }
      }
    }
    frame.region.refresh();
  }

  private static boolean names(List<MethodPattern> patterns, RegionFrame frame) {
    WovenMethod.Source source = frame.method.source;
    String owner = source.owner().replace('.', '/');
    return patterns.stream()
        .anyMatch(pattern -> pattern.matches(owner, source.name(), source.descriptor()));
  }
}
