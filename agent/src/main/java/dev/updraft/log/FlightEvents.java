package dev.updraft.log;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/**
 * Launches and transfers as JFR events. Loading an event class starts JFR, so none is loaded unless
 * JFR is running already.
 */
final class FlightEvents {
  private static final boolean AVAILABLE = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private FlightEvents() {}

  /**
   * Whether to emit events. Not under a security manager, which may refuse to register an event
   * class and so make it unusable for good.
   */
  @SuppressWarnings("removal")
  static boolean wanted() {
    return AVAILABLE && System.getSecurityManager() == null && FlightRecorder.isInitialized();
  }

  static void commit(Event event) {
    if (event instanceof Event.Launch launch) {
      new Launch(launch).commit();
    } else if (event instanceof Event.Transfer transfer) {
      new Transfer(transfer).commit();
    }
  }

  @Name("dev.updraft.Launch")
  @Label("Loop Launch")
  @Description("A loop ran to its end on a back end")
  @Category("Updraft")
  @StackTrace(false)
  static final class Launch extends jdk.jfr.Event {
    String site;
    String backend;
    String device;
    long iterations;
    long points;
    @Timespan long nanos;

    Launch(Event.Launch launch) {
      site = launch.site();
      backend = launch.backend();
      device = launch.device();
      iterations = launch.iterations();
      points = launch.points();
      nanos = launch.nanos();
    }
  }

  @Name("dev.updraft.Transfer")
  @Label("Array Transfer")
  @Description("Array elements crossed the bus")
  @Category("Updraft")
  @StackTrace(false)
  static final class Transfer extends jdk.jfr.Event {
    String site;
    String direction;
    String array;
    String section;
    @DataAmount long bytes;
    @Timespan long nanos;
    String why;

    Transfer(Event.Transfer transfer) {
      site = transfer.site();
      direction = transfer.name();
      array = transfer.array();
      section = transfer.section();
      bytes = transfer.bytes();
      nanos = transfer.nanos();
      why = transfer.why();
    }
  }
}
