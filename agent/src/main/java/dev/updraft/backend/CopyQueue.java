package dev.updraft.backend;

import java.nio.Buffer;
import java.util.List;

/** A device whose reads and writes go to a second queue. See {@link Device#lane}. */
public record CopyQueue(Device device, Reader reader, Writer writer) implements Device {
  /** Queues a write that waits for nothing in the device's own queue. */
  public interface Writer {
    Pending write(Pinned from, Buffer to, long offset, int bytes);
  }

  /** Queues a read that waits for nothing in the device's own queue. */
  public interface Reader {
    Pending read(Buffer from, long offset, Pinned to, int bytes);
  }

  @Override
  public Pending read(Buffer from, long offset, Pinned to, int bytes) {
    return reader.read(from, offset, to, bytes);
  }

  @Override
  public void readBlocking(Buffer from, long offset, Pinned to, int bytes) {
    device.readBlocking(from, offset, to, bytes);
  }

  @Override
  public DeviceInfo info() {
    return device.info();
  }

  @Override
  public Buffer allocate(long bytes) {
    return device.allocate(bytes);
  }

  @Override
  public void free(Buffer buffer) {
    device.free(buffer);
  }

  @Override
  public Pinned pin(int bytes) {
    return device.pin(bytes);
  }

  @Override
  public Pending write(Pinned from, Buffer to, long offset, int bytes) {
    return writer.write(from, to, offset, bytes);
  }

  @Override
  public void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    device.copy(from, fromOffset, to, toOffset, bytes);
  }

  @Override
  public void zero(Buffer buffer, long offset, long bytes) {
    device.zero(buffer, offset, bytes);
  }

  @Override
  public Kernel compile(String source, String entry) {
    return device.compile(source, entry);
  }

  @Override
  public void launch(Kernel kernel, List<Object> arguments, Grid grid) {
    device.launch(kernel, arguments, grid);
  }

  @Override
  public void finish() {
    device.finish();
  }

  @Override
  public void close() {
    device.close();
  }
}
