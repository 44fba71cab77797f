package dev.updraft.residency.stream;

import dev.updraft.backend.CopyQueue;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The commands of one in-order queue of a device. Any threads may submit commands and wait on their
 * events. The stream's monitor is held while a command is handed to the driver, but never while a
 * thread waits on an event.
 */
public final class CommandStream {
  /** The end of one command, and so of all commands before it. */
  public final class Event {
    private final long sequence;
    private final String site;
    private final boolean isCopy;
    private final boolean isUpload;
    private Device.@Nullable Pending pending;
    private @Nullable DeviceException failure;

    private Event(long sequence, String site, boolean isCopy, boolean isUpload) {
      this.sequence = sequence;
      this.site = site;
      this.isCopy = isCopy;
      this.isUpload = isUpload;
    }

    /** The loop or call that the command belongs to, or "" for the runtime's own commands. */
    public String site() {
      return site;
    }

    /** Whether some wait has shown that the command has ended. This does not ask the driver. */
    public boolean isComplete() {
      return sequence <= completed.get();
    }

    /**
     * Waits for the command. Throws a {@link DeviceException} if it ended abnormally, or if a
     * kernel or an upload before it did. The event of a copy must be awaited, which frees the
     * driver's.
     */
    public void await() {
      if (isCopy) {
        awaitCopy();
      } else if (!isComplete()) {
        drain();
      }
      confirmUploads(sequence);
    }

    /** The driver's event can be awaited only once, so its outcome is kept for later callers. */
    private synchronized void awaitCopy() {
      Device.Pending copy = pending;
      pending = null;
      if (copy != null) {
        try {
          copy.await();
          advance(sequence);
        } catch (DeviceException e) {
          failure = e;
          if (isUpload) {
            lostUpload = e;
          }
        }
      }
      if (failure != null) {
        throw failure;
      }
    }
  }

  private final Device device;
  private final CopyQueue copies;
  private final Submitter submitter;
  private final HeldSweeps sweeps;

  /** The uploads whose outcome is not known yet, from the oldest. */
  private final Deque<Event> uploads = new ArrayDeque<>();

  private final AtomicLong completed = new AtomicLong();
  private long submitted;
  private volatile @Nullable Event lastOfProgram;
  private volatile @Nullable DeviceException lostUpload;

  /**
   * Makes the stream of a device's main queue.
   *
   * @param defers whether a thread of its own may make the driver's calls
   * @param refusals is told of each fused kernel that the device would not launch
   */
  public CommandStream(Device device, boolean defers, Consumer<DeviceException> refusals) {
    this(device, device, new Submitter(device, defers), refusals);
  }

  private CommandStream(
      Device device, CopyQueue copies, Submitter submitter, Consumer<DeviceException> refusals) {
    this.device = device;
    this.copies = copies;
    this.submitter = submitter;
    sweeps = new HeldSweeps(submitter, refusals);
  }

  /**
   * Makes a stream for the device's copy queue, if it has one. It takes only uploads and downloads.
   */
  public Optional<CommandStream> newCopyStream() {
    return device
        .copyQueue()
        .map(
            queue -> new CommandStream(device, queue, new Submitter(device, false), refusal -> {}));
  }

  public Device device() {
    return device;
  }

  /** Queues a command of the runtime's own. If this throws, the command has had no effect. */
  public Event submit(Command command) {
    return submit(command, "");
  }

  /** As {@link #submit(Command)}, for a command that does the work of a site in the program. */
  public synchronized Event submit(Command command, String site) {
    boolean isUpload = command instanceof Command.Upload;
    // The event is made first, so that no OutOfMemoryError can follow a kernel that was queued.
    Event event =
        new Event(submitted + 1, site, isUpload || command instanceof Command.Download, isUpload);
    if (!sweeps.add(command)) {
      sweeps.flush();
      event.pending = issue(command);
    }
    submitted++;
    if (isUpload) {
      uploads.add(event);
    } else if (!site.isEmpty()) {
      lastOfProgram = event;
    }
    return event;
  }

  /** Returns an event for all commands so far, which count as the work of a site. */
  public synchronized Event marker(String site) {
    Event event = new Event(submitted, site, false, false);
    lastOfProgram = event;
    return event;
  }

  /**
   * The event of the last command that did the program's work, unless it is known to have ended.
   */
  public @Nullable Event running() {
    Event event = lastOfProgram;
    return event == null || event.isComplete() ? null : event;
  }

  /** Waits for all commands so far, and throws if a kernel or an upload among them has failed. */
  public void finish() {
    confirmUploads(drain());
  }

  /**
   * Waits for all commands so far, and returns their number. It allocates nothing, and therefore
   * does not ask the driver for the outcome of each upload.
   */
  public long drain() {
    long count = flush();
    device.finish();
    advance(count);
    return count;
  }

  /** Downloads and waits without a command or an event, for use while the Java heap is full. */
  public void readBlocking(Device.Buffer from, long offset, Device.Pinned to, int bytes) {
    flush();
    device.readBlocking(from, offset, to, bytes);
  }

  /** Frees a buffer once the commands so far no longer use it. */
  public void free(Device.Buffer buffer) {
    flush();
    device.free(buffer);
  }

  /**
   * Throws if an upload is known to have failed, and otherwise allocates nothing. Such a failure
   * shows only after later commands have used the buffer, so no buffer can be trusted afterwards.
   */
  public void requireIntact() {
    DeviceException cause = lostUpload;
    if (cause != null) {
      throw new DeviceException(String.valueOf(cause.getMessage()), cause);
    }
  }

  /** Ends its thread. Every command must have been waited for. */
  public void close() {
    submitter.close();
  }

  private synchronized long flush() {
    sweeps.flush();
    submitter.flush();
    return submitted;
  }

  private Device.@Nullable Pending issue(Command command) {
    if (command instanceof Command.Upload up) {
      submitter.flush();
      return copies.write(up.from(), up.to(), up.offset(), up.bytes());
    } else if (command instanceof Command.Download down) {
      submitter.flush();
      return copies.read(down.from(), down.offset(), down.to(), down.bytes());
    }
    submitter.add(command);
    return null;
  }

  /** Reads the outcome of the uploads up to a command that has ended, so this does not block. */
  private void confirmUploads(long sequence) {
    requireIntact();
    for (Event upload = nextUpload(null, sequence);
        upload != null;
        upload = nextUpload(upload, sequence)) {
      upload.awaitCopy();
    }
  }

  /**
   * An upload stays listed until it is confirmed, so that no other thread can pass it unchecked.
   */
  private synchronized @Nullable Event nextUpload(@Nullable Event confirmed, long sequence) {
    if (confirmed != null && uploads.peek() == confirmed) {
      uploads.remove();
    }
    Event next = uploads.peek();
    return next != null && next.sequence <= sequence ? next : null;
  }

  private void advance(long sequence) {
    long known = completed.get();
    while (known < sequence && !completed.compareAndSet(known, sequence)) {
      known = completed.get();
    }
  }
}
