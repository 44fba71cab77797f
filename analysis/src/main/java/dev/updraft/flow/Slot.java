package dev.updraft.flow;

import dev.updraft.ir.Kind;

/** A local variable and the kind of what it holds. */
public record Slot(int index, Kind kind) {}
