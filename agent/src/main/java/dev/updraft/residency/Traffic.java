package dev.updraft.residency;

/**
 * The bytes that a loop would put on the bus.
 *
 * @param up before it could run on the device
 * @param down sooner or later after it ran there, beyond what is owed to the host already
 * @param forHost before it could run on the host instead
 */
public record Traffic(long up, long down, long forHost) {}
