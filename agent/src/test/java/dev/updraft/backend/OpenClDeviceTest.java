package dev.updraft.backend;

import dev.updraft.backend.opencl.OpenCl;
import java.util.List;

class OpenClDeviceTest extends DeviceContract {
  @Override
  protected List<AvailableDevice> offers(KernelCache cache) {
    return OpenCl.offers(cache);
  }
}
