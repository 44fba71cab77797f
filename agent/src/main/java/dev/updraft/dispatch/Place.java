package dev.updraft.dispatch;

/** Where an entry of a loop runs. */
enum Place {
  ORIGINAL,
  THREADS,
  DEVICE
}
