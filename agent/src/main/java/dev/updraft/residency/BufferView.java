package dev.updraft.residency;

import dev.updraft.backend.Device;
import org.jspecify.annotations.Nullable;

/**
 * Where an array lies for one launch: element {@code i} is {@code buffer[i - offset]}. Only the
 * elements of its {@link ArrayUse} may be touched. The offset may be negative.
 *
 * @param mask bytes, of which the kernel sets {@code mask[i - offset]} to 1 with each store
 */
public record BufferView(Device.Buffer buffer, long offset, Device.@Nullable Buffer mask) {}
