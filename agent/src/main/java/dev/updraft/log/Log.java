package dev.updraft.log;

/**
 * Everything that the agent reports to its user. Any thread may call any method, and none throws.
 * An event that takes time is reported when it ends.
 */
public abstract class Log {
  private static final Log NONE = new Silent();

  Log() {}

  /** Drops everything. */
  public static Log none() {
    return NONE;
  }

  /** Whether events are recorded anywhere. If not, a caller need not build their texts. */
  public abstract boolean recording();

  /** Writes to standard error, once for each distinct message. */
  public abstract void warn(String message);

  /** Writes to standard error if the config says {@code info: true}. */
  public abstract void info(String text);

  /** As {@link #info}, with a text about one site below the name of its method. */
  public final void info(String site, String text) {
    int end = Math.max(site.lastIndexOf(':'), site.lastIndexOf('@'));
    info(
        end < 0
            ? site + "\n  " + text
            : site.substring(0, end) + "\n  " + site.substring(end).replace(":", "") + ": " + text);
  }

  abstract void add(Event event);

  /** Says that this thread starts a launch, so that its JFR event covers the time from now. */
  public void beginLaunch() {}

  /** As {@link #beginLaunch}, for an upload or a download. */
  public void beginTransfer() {}

  public final void launch(
      String site, String backend, String device, long iterations, long points, long nanos) {
    launch(new Event.Launch(site, backend, device, iterations, points, nanos, 0));
  }

  public final void launch(Event.Launch launch) {
    add(launch);
  }

  /** Records that a key would help. {@code key} is a line of the config. */
  public final void hint(String site, String key, String detail) {
    add(new Event.Hint(site, key, detail));
  }

  public final void verified(String site, double error, String finding) {
    add(new Event.Verify(site, error, finding));
  }

  /**
   * Records an upload. The {@code arrayId} lets a report see that the same array is sent again, and
   * is 0 if it is not known.
   */
  public final void upload(
      String site, String array, long arrayId, String section, long bytes, long nanos, String why) {
    add(new Event.Transfer(site, true, array, arrayId, section, bytes, nanos, why));
  }

  public final void download(
      String site, String array, long arrayId, String section, long bytes, long nanos, String why) {
    add(new Event.Transfer(site, false, array, arrayId, section, bytes, nanos, why));
  }

  /**
   * Records a wait for queued kernels. The {@code site} is that of the last launch that was queued.
   */
  public final void waited(String site, long nanos) {
    add(new Event.Wait(site, nanos));
  }

  public final void present(String site, String array, String section, long bytes) {
    add(new Event.Present(site, array, section, bytes));
  }

  public final void alloc(String site, String array, long bytes) {
    add(new Event.Memory(site, true, array, bytes));
  }

  public final void free(String site, String array, long bytes) {
    add(new Event.Memory(site, false, array, bytes));
  }

  public final void compile(String site, long nanos, boolean cached) {
    add(new Event.Compile(site, nanos, cached));
  }

  public final void refuse(String site, String reason, String detail) {
    add(new Event.Refuse(site, reason, detail));
  }

  /**
   * Records that an entry ran the original loop. Call it for every such entry: the agent's log
   * combines the repeats of a site and a reason.
   */
  public void fallback(String site, String reason, String detail) {
    add(new Event.Fallback(site, reason, detail, 1));
  }

  private static final class Silent extends Log {
    @Override
    public boolean recording() {
      return false;
    }

    @Override
    public void warn(String message) {}

    @Override
    public void info(String text) {}

    @Override
    void add(Event event) {}
  }
}
