package dev.updraft.backend.tornado;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.FloatSupport;
import dev.updraft.backend.KernelCache;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/**
 * Builds kernels for one device, from the cache where it can. TornadoVM's own options, which allow
 * inexact arithmetic, take no part. Its CUDA back end passes no option on, so a CUDA source must
 * itself keep multiplications and additions apart.
 */
final class TornadoCompiler {
  private static final int BINARY_SIZES = 0x1165;
  private static final int BUILD_STATUS = 0x1181;
  private static final int BUILD_LOG = 0x1183;

  private final TornadoContext context;
  private final TornadoDriver driver;
  private final long device;
  private final String options;
  private final String fingerprint;
  private final KernelCache cache;

  TornadoCompiler(TornadoContext context, TornadoDeviceQuery target, KernelCache cache) {
    this.context = context;
    this.cache = cache;
    driver = target.driver();
    device = target.handle();
    options = driver.isCuda() ? "" : target.floats().options();
    fingerprint = target.fingerprint();
  }

  TornadoKernel compile(String source, String entry) {
    KernelSignature signature = KernelSignature.of(source, entry);
    String text =
        driver.isCuda() ? signature.withCompletionFlag() : FloatSupport.withoutContraction(source);
    String key = String.join("\n", fingerprint, options, text);
    long stored = cache.find(key).map(context::programOfBinary).orElse(0L);
    boolean cached = stored != 0 && build(stored);
    if (stored != 0 && !cached) {
      driver.call(DriverMethod.RELEASE_PROGRAM, stored);
    }
    long program = cached ? stored : fromSource(text, entry);
    long kernel = driver.number(DriverMethod.CREATE_KERNEL, program, entry);
    if (kernel == 0) {
      driver.call(DriverMethod.RELEASE_PROGRAM, program);
      throw new DeviceException("TornadoVM could not find the kernel " + entry);
    }
    if (!cached && cache.enabled()) {
      binary(program).ifPresent(binary -> cache.store(key, binary));
    }
    return new TornadoKernel(driver, program, kernel, signature.parameters(), cached);
  }

  private long fromSource(String source, String entry) {
    long program = context.programOfSource(source.getBytes(StandardCharsets.UTF_8));
    if (program == 0) {
      throw new DeviceException("TornadoVM could not take the source of " + entry);
    }
    if (!build(program)) {
      String log =
          QueryResult.text(
              answer -> driver.call(DriverMethod.BUILD_INFO, program, device, BUILD_LOG, answer));
      driver.call(DriverMethod.RELEASE_PROGRAM, program);
      throw DeviceException.ofCompiler("TornadoVM", entry, log);
    }
    return program;
  }

  private boolean build(long program) {
    driver.call(DriverMethod.BUILD, program, new long[] {device}, options);
    return QueryResult.status(
            answer -> driver.call(DriverMethod.BUILD_INFO, program, device, BUILD_STATUS, answer))
        == 0;
  }

  private Optional<byte[]> binary(long program) {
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
}
