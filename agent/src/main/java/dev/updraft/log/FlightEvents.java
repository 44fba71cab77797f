package dev.updraft.log;

import java.util.Objects;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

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
      Objects.requireNonNullElseGet(Begun.take(Begun.LAUNCH), Launch::new).commit(launch);
    } else if (event instanceof Event.Transfer transfer) {
      Objects.requireNonNullElseGet(Begun.take(Begun.TRANSFER), Transfer::new).commit(transfer);
    }
  }

  /**
   * The events whose work each thread has begun. JFR takes an event's start from its own clock, so
   * the event has to exist by then.
   */
  static final class Begun {
    private static final ThreadLocal<Launch> LAUNCH = new ThreadLocal<>();
    private static final ThreadLocal<Transfer> TRANSFER = new ThreadLocal<>();

    private Begun() {}

    static void launch() {
      begin(LAUNCH, new Launch());
    }

    static void transfer() {
      begin(TRANSFER, new Transfer());
    }

    private static <E extends jdk.jfr.Event> void begin(ThreadLocal<E> begun, E event) {
      event.begin();
      begun.set(event);
    }

    private static <E> @Nullable E take(ThreadLocal<E> begun) {
      E event = begun.get();
      begun.remove();
      return event;
    }
  }

  @Name("dev.updraft.Launch")
  @Label("Loop Launch")
  @Description("A loop ran to its end on a back end")
  @Category("Updraft")
  @StackTrace(false)
  static final class Launch extends jdk.jfr.Event {
    String site = "";
    String backend = "";
    String device = "";
    long iterations;
    long points;
    @Timespan long nanos;

    void commit(Event.Launch launch) {
      site = launch.site();
      backend = launch.backend();
      device = launch.device();
      iterations = launch.iterations();
      points = launch.points();
      nanos = launch.nanos();
      commit();
    }
  }

  @Name("dev.updraft.Transfer")
  @Label("Array Transfer")
  @Description("Array elements crossed the bus")
  @Category("Updraft")
  @StackTrace(false)
  static final class Transfer extends jdk.jfr.Event {
    String site = "";
    String direction = "";
    String array = "";
    String section = "";
    @DataAmount long bytes;
    @Timespan long nanos;
    String why = "";

    void commit(Event.Transfer transfer) {
      site = transfer.site();
      direction = transfer.name();
      array = transfer.array();
      section = transfer.section();
      bytes = transfer.bytes();
      nanos = transfer.nanos();
      why = transfer.why();
      commit();
    }
  }
}
