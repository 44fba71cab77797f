package dev.updraft.ir;

/** Sees the IR after each pass. No text is made unless the observer asks for it. */
@FunctionalInterface
public interface PassObserver {
  PassObserver NONE = (pass, result) -> {};

  void after(Pass pass, Printable result);
}
