package dev.updraft.schedule;

/** Is shown the kernel after each step of {@link KernelBuilder}, for example to print it. */
@FunctionalInterface
public interface KernelObserver {
  KernelObserver NONE = (step, kernel) -> {};

  /** {@code step} names the transformation, such as {@code collapse}. */
  void after(String step, Kernel kernel);
}
