package dev.updraft.weave;

/** Makes the gates that woven code calls. */
public interface Offloader {
  /** Called once for a loop, when it is first reached, and never from within a transformer. */
  Gate gateFor(LoopSite site);
}
