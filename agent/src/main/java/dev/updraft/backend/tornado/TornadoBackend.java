package dev.updraft.backend.tornado;

import java.util.Locale;

/** A back end of TornadoVM, best first. Their drivers differ in little but their names. */
enum TornadoBackend {
  CUDA("CUDA", "CUDA", "CUDADriver", "an NVIDIA driver, and the CUDA toolkit's NVRTC library"),
  OPENCL("OpenCL", "OCL", "OpenCL", "an OpenCL driver and an ICD loader");

  private final String title;
  private final String classPrefix;
  private final String driverClass;
  private final String needs;

  TornadoBackend(String title, String classPrefix, String driverClass, String needs) {
    this.title = title;
    this.classPrefix = classPrefix;
    this.driverClass = driverClass;
    this.needs = needs;
  }

  String title() {
    return title;
  }

  /** What the machine must have for it. */
  String needs() {
    return needs;
  }

  String library() {
    return "tornado-" + name().toLowerCase(Locale.ROOT);
  }

  String packageName() {
    return "uk.ac.manchester.tornado.drivers." + name().toLowerCase(Locale.ROOT);
  }

  /** The class with a role such as {@code Context}; a {@code %} stands for the prefix again. */
  String className(String role) {
    String simple = role.equals("Driver") ? driverClass : classPrefix + role;
    return packageName() + "." + simple.replace("%", classPrefix);
  }
}
