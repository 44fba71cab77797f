package dev.updraft.execution.device;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.codegen.CKernel;
import dev.updraft.codegen.operators.COperators;
import dev.updraft.ir.Refusal;
import dev.updraft.schedule.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Writes the kernels of one program in C, and has the device compile them. */
final class KernelCompilation {
  private final Device device;
  private final DeviceProgram.Source source;
  private final List<Refusal> faults;
  private final Function<List<String>, List<Device.Kernel>> compiler;

  /** {@code faults} gets the faults of each kernel that is written. */
  KernelCompilation(
      Device device,
      DeviceProgram.Source source,
      List<Refusal> faults,
      Function<List<String>, List<Device.Kernel>> compiler) {
    this.device = device;
    this.source = source;
    this.faults = faults;
    this.compiler = compiler;
  }

  /** Throws {@link DeviceException} if the device lacks something that the kernel needs. */
  CKernel text(Kernel kernel) {
    CKernel text =
        new CKernel(
            kernel,
            source.variant(),
            source.plan().reductions(),
            source.math(),
            source.target().thresholds(),
            faults);
    Optional<String> lacking = COperators.lacking(device.info(), text.text());
    if (lacking.isPresent()) {
      throw DeviceException.ofKernel(device.info().name() + " has no " + lacking.get());
    }
    return text;
  }

  CompiledKernel compile(Kernel kernel) {
    List<CKernel> texts = List.of(text(kernel));
    return compile(texts, new KernelBatches(texts, false)).get(0);
  }

  List<CompiledKernel> compile(List<CKernel> texts, KernelBatches batches) {
    DeviceInfo info = device.info();
    List<String> sources = new ArrayList<>();
    texts.forEach(text -> sources.add(batches.source(sources.size(), text, info.dialect())));
    List<Device.Kernel> compiled = compiler.apply(sources);
    List<CompiledKernel> all = new ArrayList<>();
    for (CKernel text : texts) {
      Device.Kernel kernel = compiled.get(all.size());
      // The nests of a peeled iteration often have one kernel, as several mat-vecs do.
      if (source.plan().isPeeled()
          && batches.leads(all.size())
          && compiled.indexOf(kernel) < all.size()) {
        kernel = device.withOwnArguments(kernel);
      }
      all.add(CompiledKernel.of(text, info, source.target(), kernel));
    }
    return all;
  }
}
