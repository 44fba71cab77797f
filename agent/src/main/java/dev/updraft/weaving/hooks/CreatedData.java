package dev.updraft.weaving.hooks;

import dev.updraft.residency.scope.Scope;

/**
 * Returns to the host what {@code create} keeps on the device, where the promise does not cover an
 * access. Of an object it promises only that no code but the marked method's uses the data. So all
 * of it is downloaded before that method runs code without guards, as a declined stream does, and
 * what the method returns is downloaded for its caller.
 */
final class CreatedData {
  private static final String CALLED_BACK = "code without guards has called the method";
  private static final String RETURNED = "the marked method returns it";

  private volatile boolean isInUse;

  /** Comes before {@code create} keeps the data of anything but a flat array. */
  void noteUse() {
    if (!isInUse) {
      isInUse = true;
    }
  }

  void beforeUnguardedCode(RegionFrame frame, String site, String why) {
    if (isInUse && frame.rule != null) {
      frame.region.scope().promises().releaseCreated(site, why);
    }
  }

  void atEnd(RegionFrame frame, boolean returns, String site) {
    if (!isInUse || frame.rule == null) {
      return;
    }
    Role role = frame.method.role();
    if (frame.caller == null && !role.named()) {
      // A lambda or a task returns to code without guards, which the marked method has called.
      beforeUnguardedCode(frame, site, CALLED_BACK);
    } else if (returns && role.creates()) {
      releaseResult(frame, site);
    }
  }

  private static void releaseResult(RegionFrame frame, String site) {
    WeavingEnvironment environment = frame.method.environment;
    Scope scope = frame.region.scope();
    try {
      Object result = frame.variables().get(VariablePoint.RESULT);
      if (result == null) {
        return;
      }
      if (environment.mayWork()) {
        environment
            .reachedData()
            .forEach(result, data -> scope.promises().releaseIfCreated(data, site, RETURNED));
        return;
      }
    } catch (OutOfMemoryError e) {
      // Releasing everything needs no heap.
    }
    scope.promises().releaseCreated(site, RETURNED);
  }
}
