package dev.updraft.backend.tornado;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.FloatSupport;
import dev.updraft.backend.KernelCompiler;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/**
 * Builds kernels for one device. TornadoVM's own options, which allow inexact arithmetic, take no
 * part. Its CUDA back end passes no option on, so a CUDA source must itself keep multiplications
 * and additions apart.
 */
final class TornadoCompiler implements KernelCompiler {
  private static final int BINARY_SIZES = 0x1165;
  private static final int BUILD_STATUS = 0x1181;
  private static final int BUILD_LOG = 0x1183;

  private final TornadoContext context;
  private final TornadoDriver driver;
  private final long device;
  private final String options;
  private final String fingerprint;

  TornadoCompiler(TornadoContext context, TornadoDeviceQuery target) {
    this.context = context;

    driver = target.driver();
    device = target.handle();
    options = driver.isCuda() ? "" : target.floats().options();
    fingerprint = target.fingerprint() + "\n" + options;
  }

  @Override
  public String fingerprint() {
    return fingerprint;
  }

  @Override
  public String complete(String source, String entry) {
    KernelSignature signature = KernelSignature.of(source, entry);
    return driver.isCuda()
        ? signature.withCompletionFlag()
        : FloatSupport.withoutContraction(source);
  }

  @Override
  public Compiled fromSource(String source, String entry) {
    long program = context.programOfSource(source.getBytes(StandardCharsets.UTF_8));
    if (program == 0) {
      throw new DeviceException("TornadoVM could not take the source of " + entry);
    }
    return build(program, entry);
  }

  @Override
  public Optional<Compiled> fromBinary(byte[] binary, String entry) {
    long program = context.programOfBinary(binary);
    try {
      return program == 0 ? Optional.empty() : Optional.of(build(program, entry));
    } catch (DeviceException e) {
      return Optional.empty();
    }
  }

  @Override
  public void release(Compiled compiled) {
    context.call(DriverMethod.RELEASE_KERNEL, compiled.kernel());
    context.call(DriverMethod.RELEASE_PROGRAM, compiled.program());
  }

  @Override
  public Optional<byte[]> binary(Compiled compiled) {
    long program = compiled.program();
    long length =
        QueryResult.number(
            answer -> driver.call(DriverMethod.PROGRAM_INFO, program, BINARY_SIZES, answer));
    if (length == 0) {
      return Optional.empty();
    }
    ByteBuffer direct = ByteBuffer.allocateDirect((int) length);
    driver.call(DriverMethod.BINARY, program, 1L, direct);
    byte[] binary = new byte[(int) length];
    direct.get(binary);
    return Optional.of(binary);
  }

  /** Releases the program if it fails. */
  private Compiled build(long program, String entry) {
    context.call(DriverMethod.BUILD, program, new long[] {device}, options);
    try {
      if (QueryResult.status(answer -> buildInfo(program, BUILD_STATUS, answer)) != 0) {
        String log = QueryResult.text(answer -> buildInfo(program, BUILD_LOG, answer));
        throw DeviceException.ofCompiler("TornadoVM", entry, log);
      }
      long kernel = context.number(DriverMethod.CREATE_KERNEL, program, entry);
      if (kernel == 0) {
        throw new DeviceException("TornadoVM could not find the kernel " + entry);
      }
      return new Compiled(program, kernel);
    } catch (DeviceException e) {
      context.call(DriverMethod.RELEASE_PROGRAM, program);
      throw e;
    }
  }

  private void buildInfo(long program, int parameter, byte[] answer) {
    driver.call(DriverMethod.BUILD_INFO, program, device, parameter, answer);
  }
}
